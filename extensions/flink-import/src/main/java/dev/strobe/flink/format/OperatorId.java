package dev.strobe.flink.format;

/** Flink's 128-bit id of an operator. */
public record OperatorId(long lower, long upper) {
  /** The id that Flink gives an operator with this uid. */
  public static OperatorId ofUid(String uid) {
    java.nio.ByteBuffer hash =
        java.nio.ByteBuffer.wrap(
            org.apache.beam.vendor.guava.v32_1_2_jre.com.google.common.hash.Hashing.murmur3_128(0)
                .hashString(uid, java.nio.charset.StandardCharsets.UTF_8)
                .asBytes());
    return new OperatorId(hash.getLong(), hash.getLong());
  }

  @Override
  public String toString() {
    return "%016x%016x".formatted(lower, upper);
  }
}

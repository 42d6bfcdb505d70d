package dev.strobe.flink.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import org.apache.beam.vendor.guava.v32_1_2_jre.com.google.common.hash.Hashing;

/** Flink's 128-bit id of an operator. */
public record OperatorId(long lower, long upper) {
  /** The id that Flink gives an operator with this uid. */
  public static OperatorId ofUid(String uid) {
    ByteBuffer hash = ByteBuffer.wrap(Hashing.murmur3_128().hashString(uid, UTF_8).asBytes());
    return new OperatorId(hash.getLong(), hash.getLong());
  }

  /** As Flink's messages and REST API print it. */
  @Override
  public String toString() {
    return "%016x%016x".formatted(lower, upper);
  }
}

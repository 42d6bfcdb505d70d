package dev.strobe.flink.format;

import java.nio.ByteBuffer;
import org.apache.beam.vendor.guava.v32_1_2_jre.com.google.common.hash.HashFunction;
import org.apache.beam.vendor.guava.v32_1_2_jre.com.google.common.hash.Hashing;

/**
 * Finds a key's key group as Flink does. Savepoints have no checksum, but this shows a changed key.
 */
final class KeyGroups {
  private static final HashFunction OF_FLINK_KEY = Hashing.murmur3_128();
  private static final HashFunction OF_HASH_CODE = Hashing.murmur3_32_fixed();

  private KeyGroups() {}

  /** Beam wraps a key's bytes in a FlinkKey. Older versions used a ByteBuffer. */
  static int of(byte[] key, boolean isFlinkKey, int maxParallelism) {
    int hashCode =
        isFlinkKey ? OF_FLINK_KEY.hashBytes(key).asInt() : ByteBuffer.wrap(key).hashCode();
    int mixed = OF_HASH_CODE.hashInt(hashCode).asInt();
    return mixed == Integer.MIN_VALUE ? 0 : Math.abs(mixed) % maxParallelism;
  }
}

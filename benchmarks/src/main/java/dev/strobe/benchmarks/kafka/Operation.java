package dev.strobe.benchmarks.kafka;

import java.nio.ByteBuffer;
import java.util.Locale;

/** What a job does to each record: it appends eight bytes to the value. */
enum Operation {
  /** Appends how many records the key has had. */
  COUNTER,
  /** Appends zero. */
  MAP;

  static byte[] append(byte[] value, long number) {
    return ByteBuffer.allocate(value.length + Long.BYTES).put(value).putLong(number).array();
  }

  static long appendedTo(byte[] value) {
    return ByteBuffer.wrap(value).getLong(value.length - Long.BYTES);
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}

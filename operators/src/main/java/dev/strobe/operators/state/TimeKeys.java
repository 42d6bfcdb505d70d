package dev.strobe.operators.state;

import dev.strobe.operators.element.ByteSource;
import java.nio.ByteBuffer;

/** Keys of {@link SortedEntries} that order by time, then arrival: sortable long, long sequence. */
public final class TimeKeys {
  private TimeKeys() {}

  public static byte[] next(SortedEntries entries, long time) {
    return ByteBuffer.allocate(2 * Long.BYTES)
        .put(startOf(time))
        .putLong(entries.nextSequence())
        .array();
  }

  /** Less than every key with this time, and greater than every key with an earlier one. */
  public static byte[] startOf(long time) {
    return ByteBuffer.allocate(Long.BYTES).putLong(time ^ Long.MIN_VALUE).array();
  }

  public static long timeOf(byte[] key) {
    return new ByteSource(key).readSortableLong();
  }
}

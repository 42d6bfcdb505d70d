package dev.strobe.state.sort;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;

/** A stretch of a {@link SpillFile}, with entries in the layout of {@link SortBuffer}. */
record SpilledRun(SpillFile file, long start, long end, List<Sample> samples) implements SortedRun {
  @Override
  public EntryCursor read(int partition, byte[] from, int bufferBytes) {
    long position = start;
    for (Sample sample : samples) {
      if (sample.partition() > partition
          || (sample.partition() == partition && Arrays.compareUnsigned(sample.key(), from) >= 0)) {
        break;
      }
      position += sample.bytes();
    }
    return new Cursor(partition, from, position, (int) Math.min(bufferBytes, end - position));
  }

  /** Leaves a value on disk until it is asked for, since a merge has many cursors open. */
  private final class Cursor implements EntryCursor {
    private final int partition;
    private final ByteBuffer buffer;
    private byte[] from;
    private long bufferStart;
    private long nextEntry;
    private byte[] key = {};
    private int valueLength;
    private int tag;

    Cursor(int partition, byte[] from, long position, int bufferBytes) {
      this.partition = partition;
      this.from = from;
      this.nextEntry = position;
      this.buffer = ByteBuffer.allocate(bufferBytes).limit(0);
    }

    @Override
    public boolean next() {
      while (nextEntry < end) {
        int header = load(nextEntry, SortBuffer.HEADER_BYTES);
        int keyLength = buffer.getInt(header);
        valueLength = buffer.getInt(header + 4);
        tag = buffer.getChar(header + 8);
        int found = buffer.getInt(header + 10);
        if (found > partition) {
          break;
        }
        long keyStart = nextEntry + SortBuffer.HEADER_BYTES;
        nextEntry = keyStart + keyLength + valueLength;
        if (found == partition) {
          key = bytesAt(keyStart, keyLength);
          if (from.length == 0) {
            return true;
          }
          if (Arrays.compareUnsigned(key, from) >= 0) {
            from = new byte[0];
            return true;
          }
        }
      }
      return false;
    }

    @Override
    public byte[] key() {
      return key;
    }

    @Override
    public int tag() {
      return tag;
    }

    @Override
    public byte[] value() {
      return bytesAt(nextEntry - valueLength, valueLength);
    }

    private byte[] bytesAt(long position, int length) {
      if (length <= buffer.capacity()) {
        int offset = load(position, length);
        return Arrays.copyOfRange(buffer.array(), offset, offset + length);
      }
      byte[] bytes = new byte[length];
      file.read(position, bytes, 0, length);
      return bytes;
    }

    /** Makes sure that the buffer holds these bytes of the file, and returns where. */
    private int load(long position, int length) {
      if (position + length > bufferStart + buffer.limit()) {
        bufferStart = position;
        buffer.limit((int) Math.min(buffer.capacity(), end - position));
        file.read(position, buffer.array(), 0, buffer.limit());
      }
      return (int) (position - bufferStart);
    }
  }
}

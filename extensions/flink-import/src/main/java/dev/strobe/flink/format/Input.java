package dev.strobe.flink.format;

import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * Buffered reading of a section. It checks each length before it allocates, and each failure is a
 * {@link SavepointException} that names the file.
 */
final class Input extends InputStream {
  private static final int BUFFER_BYTES = 64 << 10;
  private static final int MAX_ARRAY = Integer.MAX_VALUE - 8;

  private final Section section;
  private final InputStream source;
  private final long limit;
  private final boolean exact;
  private final ByteBuffer buffer;
  private long fetched;

  /**
   * Reads from a source that ends with the section.
   *
   * @param limit how many bytes the source has, or has at most if it is not exact
   */
  Input(Section section, InputStream source, long limit, boolean exact) {
    this.section = section;
    this.source = source;
    this.limit = limit;
    this.exact = exact;
    this.buffer = ByteBuffer.allocate((int) Math.min(BUFFER_BYTES - 8, limit) + 8).limit(0);
  }

  Section section() {
    return section;
  }

  long position() {
    return fetched - buffer.remaining();
  }

  long remaining() {
    return limit - position();
  }

  boolean isAtEnd() {
    return !fill(1);
  }

  void check(boolean condition, String otherwise) {
    if (!condition) {
      throw section.damaged(otherwise);
    }
  }

  @Override
  public int read() {
    return fill(1) ? buffer.get() & 0xff : -1;
  }

  @Override
  public int read(byte[] bytes, int from, int count) {
    if (count > 0 && !fill(1)) {
      return -1;
    }
    int taken = Math.min(count, buffer.remaining());
    buffer.get(bytes, from, taken);
    return taken;
  }

  int readByte() {
    return need(1).get() & 0xff;
  }

  boolean readBoolean() {
    int value = readByte();
    check(value <= 1, "a flag is neither true nor false");
    return value == 1;
  }

  int readShort() {
    return need(2).getShort() & 0xffff;
  }

  int readInt() {
    return need(4).getInt();
  }

  long readLong() {
    return need(8).getLong();
  }

  /** Reads how many things follow, each of which takes at least so many bytes. */
  int readCount(int bytesEach) {
    int count = readInt();
    check(
        count >= 0 && count <= MAX_ARRAY && (long) count * bytesEach <= remaining(),
        "a length is greater than what follows it");
    return count;
  }

  String readUtf() {
    int length = readShort();
    byte[] bytes = ByteBuffer.allocate(2 + length).putShort((short) length).array();
    readFully(bytes, 2, length);
    try {
      return new DataInputStream(new ByteArrayInputStream(bytes)).readUTF();
    } catch (IOException e) {
      throw section.damaged("a name is not text");
    }
  }

  byte[] readBytes(long count) {
    check(count >= 0 && count <= Math.min(MAX_ARRAY, remaining()), "it ends early");
    // Where the limit is only a bound, the bytes must show up before they get memory.
    byte[] bytes = new byte[(int) (exact ? count : Math.min(count, 1 << 20))];
    readFully(bytes, 0, bytes.length);
    while (bytes.length < count) {
      int filled = bytes.length;
      bytes = Arrays.copyOf(bytes, (int) Math.min(count, 4L * filled));
      readFully(bytes, filled, bytes.length - filled);
    }
    return bytes;
  }

  void readFully(byte[] bytes, int from, int count) {
    for (int done = 0; done < count; ) {
      int taken = Math.min(count - done, need(1).remaining());
      buffer.get(bytes, from + done, taken);
      done += taken;
    }
  }

  void discard(long count) {
    for (long left = count; left > 0; ) {
      int taken = (int) Math.min(left, need(1).remaining());
      buffer.position(buffer.position() + taken);
      left -= taken;
    }
  }

  private ByteBuffer need(int count) {
    if (buffer.remaining() < count) {
      check(fill(count), "it ends early");
    }
    return buffer;
  }

  private boolean fill(int count) {
    try {
      while (buffer.remaining() < count) {
        buffer.compact();
        int read = source.read(buffer.array(), buffer.position(), buffer.remaining());
        buffer.position(buffer.position() + Math.max(0, read)).flip();
        if (read < 0) {
          return false;
        }
        fetched += read;
      }
      return true;
    } catch (IOException e) {
      throw section.folder().unreadable(section.file(), e);
    }
  }

  @Override
  public void close() {
    try {
      source.close();
    } catch (IOException e) {
      throw section.folder().unreadable(section.file(), e);
    }
  }
}

package dev.strobe.state.format;

import java.io.IOException;
import java.io.OutputStream;
import java.util.Arrays;

/** A growing byte array, without the locks of {@code ByteArrayOutputStream}. */
public final class ByteWriter implements Content {
  private byte[] bytes;
  private int size;

  public ByteWriter(int capacity) {
    bytes = new byte[capacity];
  }

  public int size() {
    return size;
  }

  public void writeByte(int value) {
    reserve(1);
    bytes[size++] = (byte) value;
  }

  /** Seven bits a byte, lowest first; the top bit says that another byte follows. */
  public void writeVarint(int value) {
    reserve(5);
    int rest = value;
    for (; (rest & ~0x7F) != 0; rest >>>= 7) {
      bytes[size++] = (byte) (rest | 0x80);
    }
    bytes[size++] = (byte) rest;
  }

  public void write(byte[] source) {
    reserve(source.length);
    System.arraycopy(source, 0, bytes, size, source.length);
    size += source.length;
  }

  /** The length as a varint, then the bytes. */
  public void writeSized(byte[] source) {
    writeVarint(source.length);
    write(source);
  }

  public byte[] toByteArray() {
    return Arrays.copyOf(bytes, size);
  }

  @Override
  public void writeTo(OutputStream out) throws IOException {
    // In pieces, because a channel keeps a native buffer as large as the largest write.
    for (int offset = 0; offset < size; ) {
      int count = Math.min(size - offset, 1 << 20);
      out.write(bytes, offset, count);
      offset += count;
    }
  }

  private void reserve(int count) {
    if (count > bytes.length - size) {
      // The slack saves copying a huge key again for the few bytes that follow it.
      int needed = Math.addExact(size, Math.addExact(count, 256));
      bytes = Arrays.copyOf(bytes, Math.max(needed, size + Math.min(size, 16 << 20)));
    }
  }
}

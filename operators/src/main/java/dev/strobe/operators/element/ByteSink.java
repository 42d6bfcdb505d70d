package dev.strobe.operators.element;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.OutputStream;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;

/** A growing byte array that coders can write to. Unlike the JDK's, it takes no lock. */
public final class ByteSink extends OutputStream {
  private static final VarHandle LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);
  private static final VarHandle INTS =
      MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.BIG_ENDIAN);
  private static final int MAX_BYTES = Integer.MAX_VALUE - 16;
  private static final int MAX_RETAINED_BYTES = 1 << 20;

  private final int limit;
  private byte[] bytes;
  private int size;

  public ByteSink() {
    this(128);
  }

  public ByteSink(int capacity) {
    this(capacity, MAX_BYTES);
  }

  /** Creates a sink that throws rather than grow past the limit. */
  public ByteSink(int capacity, int limit) {
    this.bytes = new byte[capacity];
    this.limit = limit;
  }

  /** Drops what was written after the sink had that size. */
  public void truncate(int earlierSize) {
    size = earlierSize;
  }

  /** Empties the sink for reuse. */
  public ByteSink reset() {
    size = 0;
    if (bytes.length > MAX_RETAINED_BYTES) {
      bytes = new byte[128];
    }
    return this;
  }

  /** The sink's own array, of which the first {@link #size} bytes count. */
  public byte[] array() {
    return bytes;
  }

  public int size() {
    return size;
  }

  public byte[] toByteArray() {
    return Arrays.copyOf(bytes, size);
  }

  @Override
  public void write(int value) {
    reserve(1);
    bytes[size++] = (byte) value;
  }

  @Override
  public void write(byte[] source) {
    write(source, 0, source.length);
  }

  @Override
  public void write(byte[] source, int from, int length) {
    reserve(length);
    System.arraycopy(source, from, bytes, size, length);
    size += length;
  }

  public void writeBoolean(boolean value) {
    write(value ? 1 : 0);
  }

  public void writeInt(int value) {
    reserve(Integer.BYTES);
    INTS.set(bytes, size, value);
    size += Integer.BYTES;
  }

  public void writeLong(long value) {
    reserve(Long.BYTES);
    LONGS.set(bytes, size, value);
    size += Long.BYTES;
  }

  /** Writes a long so that the order of the bytes is the order of the numbers. */
  public void writeSortableLong(long value) {
    writeLong(value ^ Long.MIN_VALUE);
  }

  /** Seven bits a byte, lowest first, as Beam's VarInt. */
  public void writeVarLong(long value) {
    reserve(10);
    size = putVarLong(size, value);
  }

  public void writeSized(byte[] source) {
    writeSized(source, 0, source.length);
  }

  public void writeSized(byte[] source, int from, int length) {
    writeVarLong(length);
    write(source, from, length);
  }

  public void writeString(String value) {
    writeSized(value.getBytes(UTF_8));
  }

  /** Starts a field like {@link #writeSized}'s, whose length is not yet known. */
  public int beginSized() {
    write(0);
    return size;
  }

  /** Ends the field for which {@link #beginSized} returned {@code start}. */
  public void endSized(int start) {
    int length = size - start;
    if (length >= 0x80) {
      int extra = (31 - Integer.numberOfLeadingZeros(length)) / 7;
      reserve(extra);
      System.arraycopy(bytes, start, bytes, start + extra, length);
      size += extra;
    }
    putVarLong(start - 1, length);
  }

  private int putVarLong(int at, long value) {
    while ((value & ~0x7FL) != 0) {
      bytes[at++] = (byte) (value | 0x80);
      value >>>= 7;
    }
    bytes[at] = (byte) value;
    return at + 1;
  }

  private void reserve(int more) {
    if (more > bytes.length - size) {
      grow(more);
    }
  }

  private void grow(int more) {
    long needed = (long) size + more;
    if (needed > limit) {
      throw new IllegalArgumentException(
          "An element, a state value or a view encodes to more than 2 GB. Divide it.");
    }
    long roomy = Math.max(needed + 32, 2L * bytes.length);
    bytes = Arrays.copyOf(bytes, (int) Math.min(MAX_BYTES, roomy));
  }
}

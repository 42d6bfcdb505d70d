package dev.strobe.flink.format;

import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;

/** Reads what Flink's StringSerializer wrote: the length plus one, then each char, as varints. */
public final class FlinkStrings {
  private FlinkStrings() {}

  /**
   * Decodes bytes that hold exactly one string.
   *
   * @throws IllegalArgumentException if they do not
   */
  public static String decode(byte[] bytes) {
    ByteBuffer in = ByteBuffer.wrap(bytes);
    String text = read(in);
    if (in.hasRemaining()) {
      throw new IllegalArgumentException("Bytes follow the end of a string");
    }
    return text;
  }

  /**
   * Reads the next string.
   *
   * @throws IllegalArgumentException if it is null or incomplete
   */
  public static String read(ByteBuffer in) {
    try {
      int length = varInt(in) - 1;
      if (length < 0 || length > in.remaining()) {
        throw new IllegalArgumentException("A string has the impossible length " + length);
      }
      char[] chars = new char[length];
      for (int i = 0; i < length; i++) {
        chars[i] = (char) varInt(in);
      }
      return new String(chars);
    } catch (BufferUnderflowException e) {
      throw new IllegalArgumentException("A string ends early", e);
    }
  }

  /** Beam's varints have the same layout. */
  static int varInt(ByteBuffer in) {
    int value = 0;
    for (int shift = 0; shift < Integer.SIZE; shift += 7) {
      byte next = in.get();
      value |= (next & 0x7f) << shift;
      if (next >= 0) {
        return value;
      }
    }
    throw new IllegalArgumentException("A number is too long");
  }
}

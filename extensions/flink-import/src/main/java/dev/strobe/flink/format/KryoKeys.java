package dev.strobe.flink.format;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * Reads the keys of the operator that drops repeated records in older Beams. Each is a record's id
 * in a {@code ByteBuffer}, whose fields Kryo has written in the order of their names.
 */
final class KryoKeys {
  /** The class by its name, whose last letter has its high bit set, and a sign of a new object. */
  private static final byte[] START = "\1\0java.nio.HeapByteBuffe\362\1".getBytes(ISO_8859_1);

  private static final int FIELDS_BEFORE_ARRAY = 3;

  private KryoKeys() {}

  /** Reads up to the last byte, which stands for the namespace that such state lacks. */
  static byte[] read(ByteBuffer composite) {
    byte[] start = new byte[START.length];
    composite.get(start);
    for (int i = 0; i < FIELDS_BEFORE_ARRAY; i++) {
      int unused = FlinkStrings.varInt(composite);
    }
    int length = composite.get() == 1 ? FlinkStrings.varInt(composite) - 1 : -1;
    if (!Arrays.equals(start, START) || length < 0 || length >= composite.remaining()) {
      throw new IllegalArgumentException("It is no ByteBuffer");
    }
    byte[] key = new byte[length];
    composite.get(key).position(composite.limit() - 1);
    return key;
  }
}

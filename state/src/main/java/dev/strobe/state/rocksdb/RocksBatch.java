package dev.strobe.state.rocksdb;

import dev.strobe.state.format.ByteWriter;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.rocksdb.WriteBatch;

/**
 * Builds a write batch in RocksDB's own encoding, so that it crosses into native code in one call
 * instead of one for each entry. The encoding is that of RocksDB's log files, and so is stable.
 *
 * <pre>
 * batch  = sequence:u64 count:u32 (put | delete)*      (little-endian)
 * put    = 1:u8 key:bytes stored:bytes
 * delete = 0:u8 key:bytes
 * stored = keyGroup:u16 value                          (big-endian; Strobe's own)
 * bytes  = length:varint byte*
 * </pre>
 */
final class RocksBatch {
  private static final int HEADER_BYTES = Long.BYTES + Integer.BYTES;
  private static final int KEY_GROUP_BYTES = 2;

  private final ByteWriter out;
  private int count;

  RocksBatch(int expectedBytes) {
    out = new ByteWriter(HEADER_BYTES + expectedBytes);
    out.write(new byte[HEADER_BYTES]);
  }

  static byte[] valueOf(byte[] stored) {
    return Arrays.copyOfRange(stored, KEY_GROUP_BYTES, stored.length);
  }

  static int keyGroupOf(byte[] stored) {
    return (stored[0] & 0xFF) << 8 | (stored[1] & 0xFF);
  }

  static KeyValue entryOf(byte[] key, byte[] stored) {
    return new KeyValue(keyGroupOf(stored), key, valueOf(stored));
  }

  void put(KeyValue entry) {
    out.writeByte(1);
    out.writeSized(entry.key());
    out.writeVarint(KEY_GROUP_BYTES + entry.value().length);
    out.writeByte(entry.keyGroup() >> 8);
    out.writeByte(entry.keyGroup());
    out.write(entry.value());
    count++;
  }

  void delete(byte[] key) {
    out.writeByte(0);
    out.writeSized(key);
    count++;
  }

  WriteBatch toNative() {
    byte[] bytes = out.toByteArray();
    ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN).putInt(Long.BYTES, count);
    return new WriteBatch(bytes);
  }
}

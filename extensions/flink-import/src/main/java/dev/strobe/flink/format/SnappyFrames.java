package dev.strobe.flink.format;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.zip.CRC32C;
import org.xerial.snappy.Snappy;

/**
 * Unpacks Snappy's framing format. The library's own stream cannot start in the middle, as an item
 * of operator state does, and it allocates whatever size a damaged frame claims.
 */
final class SnappyFrames extends InputStream {
  /** Snappy's longest copy makes 64 bytes from 3. */
  static final int MAX_RATIO = 22;

  private static final int MAX_BLOCK = 64 << 10;
  private static final int COMPRESSED = 0;
  private static final int PLAIN = 1;
  private static final int STREAM_START = 0xff;
  private static final int CHECKSUM_MASK = 0xa282ead8;

  private final Input in;
  private final CRC32C checksum = new CRC32C();
  private byte[] packed = new byte[0];
  private byte[] block = new byte[0];
  private int position;
  private int end;

  SnappyFrames(Input in) {
    this.in = in;
  }

  /** Unpacks whole frames that were read from a section. */
  static byte[] unpack(Section from, byte[] frames) {
    Input in = new Input(from, new ByteArrayInputStream(frames), frames.length, /* exact= */ true);
    SnappyFrames blocks = new SnappyFrames(in);
    ByteArrayOutputStream out = new ByteArrayOutputStream(frames.length);
    for (; blocks.advance(); blocks.position = blocks.end) {
      out.write(blocks.block, 0, blocks.end);
    }
    return out.toByteArray();
  }

  @Override
  public int read() {
    return advance() ? block[position++] & 0xff : -1;
  }

  @Override
  public int read(byte[] bytes, int from, int count) {
    if (!advance()) {
      return -1;
    }
    int taken = Math.min(count, end - position);
    System.arraycopy(block, position, bytes, from, taken);
    position += taken;
    return taken;
  }

  private boolean advance() {
    while (position == end) {
      if (in.isAtEnd()) {
        return false;
      }
      int header = Integer.reverseBytes(in.readInt());
      int type = header & 0xff;
      int length = header >>> 8;
      if (type == STREAM_START) {
        in.check(length == 6, "a compressed block has a wrong header");
        in.discard(length);
      } else {
        in.check(
            (type == COMPRESSED || type == PLAIN) && length > 4 && length <= MAX_BLOCK + 4,
            "a compressed block has a wrong header");
        readBlock(type == COMPRESSED, length - 4);
      }
    }
    return true;
  }

  private void readBlock(boolean compressed, int length) {
    int expected = Integer.reverseBytes(in.readInt());
    if (compressed) {
      packed = atLeast(packed, length);
      in.readFully(packed, 0, length);
      end = uncompress(length);
    } else {
      block = atLeast(block, length);
      in.readFully(block, 0, length);
      end = length;
    }
    position = 0;
    checksum.reset();
    checksum.update(block, 0, end);
    in.check(
        Integer.rotateRight((int) checksum.getValue(), 15) + CHECKSUM_MASK == expected,
        "a compressed block has a wrong checksum");
  }

  private int uncompress(int length) {
    try {
      int size = Snappy.uncompressedLength(packed, 0, length);
      in.check(size >= 0 && size <= MAX_BLOCK, "a compressed block is too large");
      block = atLeast(block, size);
      return Snappy.uncompress(packed, 0, length, block, 0);
    } catch (IOException e) {
      throw in.section().damaged("a compressed block cannot be unpacked");
    }
  }

  private static byte[] atLeast(byte[] array, int length) {
    return array.length >= length ? array : new byte[Math.max(length, 2 * array.length)];
  }

  @Override
  public void close() {
    in.close();
  }
}

package dev.strobe.state.format;

import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.zip.CRC32C;
import java.util.zip.CheckedOutputStream;

/**
 * The framing of every checkpoint file. Numbers are big-endian.
 *
 * <pre>
 * file    = header section+
 * header  = "STRB" version:u16 kind:u8
 * section = payload crc32c(payload):u32
 * </pre>
 *
 * A file of several sections has no index: the commit record says where each one lies.
 */
public final class FileFormat {
  private static final int MAGIC = 0x53545242;
  private static final int VERSION = 2;
  static final int HEADER_BYTES = 7;

  private FileFormat() {}

  /** Writes a whole file, and returns where each payload went. */
  public static List<Section> write(FileId file, List<? extends Content> payloads, OutputStream out)
      throws IOException {
    DataOutputStream framing = new DataOutputStream(out);
    framing.writeInt(MAGIC);
    framing.writeShort(VERSION);
    framing.writeByte(file.kind().tag());
    List<Section> sections = new ArrayList<>();
    long offset = HEADER_BYTES;
    for (Content payload : payloads) {
      MeasuredOutput measured = new MeasuredOutput(out);
      payload.writeTo(measured);
      int checksum = (int) measured.getChecksum().getValue();
      framing.writeInt(checksum);
      sections.add(new Section(file, offset, measured.length, checksum));
      offset += measured.length + Integer.BYTES;
    }
    return sections;
  }

  /** Reads and checks the payload of a file that has one section. */
  public static byte[] readOnlySection(FileKind kind, InputStream in) throws IOException {
    readHeader(kind, in);
    byte[] section = in.readAllBytes();
    int length = section.length - Integer.BYTES;
    if (length < 0) {
      throw DamagedFileException.truncated();
    }
    CRC32C checksum = new CRC32C();
    checksum.update(section, 0, length);
    if ((int) checksum.getValue() != ByteBuffer.wrap(section).getInt(length)) {
      throw DamagedFileException.wrongChecksum();
    }
    return Arrays.copyOf(section, length);
  }

  static void readHeader(FileKind kind, InputStream in) throws IOException {
    ByteBuffer header = ByteBuffer.wrap(in.readNBytes(HEADER_BYTES));
    if (header.remaining() < HEADER_BYTES) {
      throw DamagedFileException.truncated();
    }
    if (header.getInt() != MAGIC) {
      throw new DamagedFileException("is damaged: it does not begin as a checkpoint file does");
    }
    int version = Short.toUnsignedInt(header.getShort());
    if (version > VERSION) {
      throw new DamagedFileException(
          "has format version %d, but this Strobe reads up to %d: it needs a newer Strobe"
              .formatted(version, VERSION));
    }
    if (version == 0 || header.get() != kind.tag()) {
      throw new DamagedFileException("is damaged: its header does not fit its name");
    }
  }

  private static final class MeasuredOutput extends CheckedOutputStream {
    private long length;

    MeasuredOutput(OutputStream out) {
      super(out, new CRC32C());
    }

    @Override
    public void write(int value) throws IOException {
      super.write(value);
      length++;
    }

    @Override
    public void write(byte[] bytes, int offset, int count) throws IOException {
      super.write(bytes, offset, count);
      length += count;
    }
  }
}

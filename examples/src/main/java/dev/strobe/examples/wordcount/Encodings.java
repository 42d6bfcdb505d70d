package dev.strobe.examples.wordcount;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.strobe.examples.cli.UsageException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.channels.Channels;
import java.nio.charset.Charset;
import java.util.HexFormat;
import org.apache.beam.sdk.io.Compression;
import org.apache.beam.sdk.io.FileSystems;
import org.apache.beam.sdk.io.fs.ResourceId;
import org.jspecify.annotations.Nullable;

/** Tells from the start of a file how its text is encoded. It never guesses. */
final class Encodings {
  private static final int SAMPLE_BYTES = 1 << 20;

  private Encodings() {}

  static Charset named(@Nullable String name) {
    try {
      return name == null ? UTF_8 : Charset.forName(name);
    } catch (IllegalArgumentException e) {
      throw new UsageException(
          "--encoding=%s: expected a name such as UTF-8, UTF-16LE or windows-1252.", name);
    }
  }

  /** The encoding that the file's byte order mark names, or else the assumed one if it fits. */
  static Charset of(ResourceId file, Charset assumed) {
    byte[] sample = sample(file);
    String start = HexFormat.of().formatHex(sample, 0, Math.min(4, sample.length));
    if (start.equals("fffe0000") || start.equals("0000feff")) {
      return Charset.forName("UTF-32");
    }
    if (start.startsWith("fffe") || start.startsWith("feff")) {
      return UTF_16;
    }
    Charset encoding = start.startsWith("efbbbf") ? UTF_8 : assumed;
    if (!isText(sample, encoding)) {
      throw new UsageException(
          "%s is not %s text. Name its encoding, as in --encoding=windows-1252.", file, encoding);
    }
    return encoding;
  }

  private static byte[] sample(ResourceId file) {
    Compression compression = Compression.detect(file.toString());
    try (var raw = FileSystems.open(file);
        InputStream in = Channels.newInputStream(compression.readDecompressed(raw))) {
      return in.readNBytes(SAMPLE_BYTES);
    } catch (IOException e) {
      throw new UsageException("cannot read %s: %s", file, String.valueOf(e.getMessage()));
    }
  }

  private static boolean isText(byte[] sample, Charset encoding) {
    CharBuffer text = CharBuffer.allocate(2 * sample.length);
    boolean wholeFile = sample.length < SAMPLE_BYTES;
    boolean decodes =
        !encoding.newDecoder().decode(ByteBuffer.wrap(sample), text, wholeFile).isError();
    // UTF-16 without a mark passes for UTF-8, but with a zero after every letter.
    return decodes && text.flip().chars().noneMatch(character -> character == 0);
  }
}

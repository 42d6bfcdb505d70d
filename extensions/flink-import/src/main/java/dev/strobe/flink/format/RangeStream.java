package dev.strobe.flink.format;

import dev.strobe.state.CheckpointStorage;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.FileSystemException;
import org.jspecify.annotations.Nullable;

/**
 * Reads a section from storage. It resumes after a broken connection, so that a long import lasts.
 */
final class RangeStream extends InputStream {
  private static final int ATTEMPTS = 4;

  private final CheckpointStorage storage;
  private final String file;
  private final long end;
  private long position;
  private @Nullable InputStream open;

  RangeStream(CheckpointStorage storage, String file, long start, long length) {
    this.storage = storage;
    this.file = file;
    this.position = start;
    this.end = start + length;
  }

  @Override
  public int read() throws IOException {
    byte[] one = new byte[1];
    return read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
  }

  @Override
  public int read(byte[] bytes, int from, int count) throws IOException {
    if (position == end) {
      return -1;
    }
    for (int attempt = 1; ; attempt++) {
      try {
        if (open == null) {
          open = storage.read(file, position, end - position);
        }
        int read = open.read(bytes, from, (int) Math.min(count, end - position));
        if (read < 0) {
          throw new EOFException("It has become shorter");
        }
        position += read;
        return read;
      } catch (IOException e) {
        try {
          close();
        } catch (IOException alsoFailed) {
          e.addSuppressed(alsoFailed);
        }
        if (attempt == ATTEMPTS
            || e instanceof FileSystemException
            || Thread.currentThread().isInterrupted()) {
          throw e;
        }
      }
    }
  }

  @Override
  public void close() throws IOException {
    InputStream closing = open;
    open = null;
    if (closing != null) {
      closing.close();
    }
  }
}

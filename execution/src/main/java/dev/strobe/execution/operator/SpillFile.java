package dev.strobe.execution.operator;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

/** A temporary file for what outgrows the heap. It is written once, read once, never committed. */
public final class SpillFile {
  private final Path path;

  public SpillFile(Path path) {
    this.path = path;
  }

  public OutputStream write() throws IOException {
    return Files.newOutputStream(path);
  }

  /** Closing the stream deletes the file. */
  public InputStream read() throws IOException {
    return Files.newInputStream(path, StandardOpenOption.DELETE_ON_CLOSE);
  }

  public void delete() throws IOException {
    Files.deleteIfExists(path);
  }

  /** Tells the user what to do about a failure to write. */
  public UncheckedIOException explain(IOException cause) {
    return new UncheckedIOException(
        "Cannot spill to " + path + ". Free some space there, or set -Djava.io.tmpdir.", cause);
  }
}

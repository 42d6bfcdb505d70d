package dev.strobe.examples.cli;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Finds out before a job starts, and not when it first writes, that its output has no place. */
public final class OutputFolder {
  private OutputFolder() {}

  public static void prepare(Path folder) {
    try {
      Files.delete(Files.createTempFile(Files.createDirectories(folder), ".writable", null));
    } catch (IOException e) {
      throw new UsageException("cannot write in %s. Choose another --output.", folder);
    }
  }
}

package dev.strobe.execution.operator;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.Set;

/** Local files that user code has written, which must be durable before a commit promises them. */
public final class UnsyncedFiles {
  private final Set<Path> paths = new LinkedHashSet<>();

  /** Notes a file and the folders above it, which hold its name. */
  public void add(String file) {
    Path path = Path.of(file).toAbsolutePath();
    while (path != null && paths.add(path)) {
      path = path.getParent();
    }
  }

  public void sync() throws IOException {
    for (Path path : paths) {
      try (FileChannel channel = FileChannel.open(path)) {
        channel.force(true);
      } catch (NoSuchFileException | AccessDeniedException notOurs) {
        // A reader has moved the file on, or the folder is one that this job cannot have made.
      }
    }
    paths.clear();
  }
}

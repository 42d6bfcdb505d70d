package dev.strobe.testing;

import dev.strobe.state.CheckpointException;
import dev.strobe.state.CheckpointStorage;
import dev.strobe.state.format.Content;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A folder whose process dies after some writes and deletions. Every other time, the last of them
 * takes effect. After that all calls fail, and are not retried.
 */
public final class CrashingStorage implements CheckpointStorage {
  private interface Change {
    void make() throws IOException;
  }

  private final CheckpointStorage folder;
  private int stepsLeft;

  /** Each change has two steps: one just before it, and one just after. */
  public CrashingStorage(Path folder, int steps) {
    this.folder = CheckpointStorage.inFolder(folder);
    this.stepsLeft = steps;
  }

  /** Copies a folder, and returns the copy. */
  public static Path copy(Path from, Path to) throws IOException {
    try (Stream<Path> files = Files.walk(from)) {
      for (Path file : files.toList()) {
        Files.copy(file, to.resolve(from.relativize(file)));
      }
    }
    return to;
  }

  /** Returns the work's result, or null if the crash has ended it. */
  public <T> @Nullable T survive(Supplier<T> work) {
    try {
      return work.get();
    } catch (CheckpointException | IllegalArgumentException e) {
      if (!hasCrashed()) {
        throw e;
      }
      return null;
    }
  }

  public synchronized boolean hasCrashed() {
    return stepsLeft < 0;
  }

  @Override
  public String location() {
    return folder.location();
  }

  @Override
  public void create(String path, Content content) throws IOException {
    change(() -> folder.create(path, content));
  }

  @Override
  public void delete(String path) throws IOException {
    change(() -> folder.delete(path));
  }

  @Override
  public InputStream read(String path) throws IOException {
    failIfCrashed();
    return folder.read(path);
  }

  @Override
  public List<String> list(String path) throws IOException {
    failIfCrashed();
    return folder.list(path);
  }

  private synchronized void change(Change change) throws IOException {
    stepsLeft--;
    failIfCrashed();
    change.make();
    stepsLeft--;
    failIfCrashed();
  }

  private void failIfCrashed() throws IOException {
    if (hasCrashed()) {
      throw new AccessDeniedException("The process has died");
    }
  }
}

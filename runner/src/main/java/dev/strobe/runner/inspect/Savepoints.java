package dev.strobe.runner.inspect;

import dev.strobe.state.Checkpoint;
import dev.strobe.state.CheckpointException;
import dev.strobe.state.CheckpointFactory;
import dev.strobe.state.CheckpointReader;
import dev.strobe.state.CheckpointStorage;
import dev.strobe.state.PinnedCommit;
import java.nio.file.AccessDeniedException;
import java.nio.file.NotDirectoryException;

/** Makes self-contained copies of commits. */
public final class Savepoints {
  public record Made(String savepoint, String commit, long epoch, long bytes) {}

  private Savepoints() {}

  /**
   * Copies a commit.
   *
   * @throws IllegalArgumentException if the folder is neither new nor empty, or cannot be written
   */
  public static Made copy(
      CheckpointReader checkpoint,
      PinnedCommit pinned,
      String folder,
      Checkpoint.Progress progress) {
    refuseMisleading(folder);
    // Before the claim, which would stop a job that runs there.
    try (CheckpointReader target = CheckpointReader.open(folder)) {
      if (target.hasCommits()) {
        throw new IllegalArgumentException(
            folder + " holds a commit already. Give a new or empty folder.");
      }
    } catch (CheckpointException e) {
      throw explain(folder, e);
    }
    try (Checkpoint savepoint = CheckpointFactory.open(folder)) {
      savepoint.startFrom(checkpoint, pinned.commit(), progress);
    }
    try (CheckpointStorage written = CheckpointStorage.toRead(folder)) {
      return new Made(
          written.location(),
          pinned.name(),
          pinned.commit().epoch(),
          pinned.commit().sizeInBytes());
    }
  }

  private static RuntimeException explain(String folder, CheckpointException e) {
    if (e.getCause() instanceof NotDirectoryException) {
      return new IllegalArgumentException(
          "A part of the path %s is a file. Give a new or empty folder.".formatted(folder), e);
    }
    if (e.getCause() instanceof AccessDeniedException) {
      return new IllegalArgumentException(
          "Access to %s is denied. Give a folder that this user may write to.".formatted(folder),
          e);
    }
    return e;
  }

  /** Both would be valid names of folders, but not of the one that the user means. */
  private static void refuseMisleading(String folder) {
    if (!folder.equals(folder.strip())) {
      throw new IllegalArgumentException(
          "The folder \"%s\" starts or ends with a space. Remove it.".formatted(folder));
    }
    if (folder.startsWith("~")) {
      throw new IllegalArgumentException(
          "The folder \"%s\" starts with ~, which only a shell expands. Give its full path."
              .formatted(folder));
    }
  }
}

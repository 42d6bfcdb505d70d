package dev.strobe.state;

import dev.strobe.state.format.DamagedFileException;
import dev.strobe.state.format.FileId;
import dev.strobe.state.format.FileKind;
import java.nio.file.NoSuchFileException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The last few commits: the one to resume from, and those before it that a purge keeps. */
final class CommitHistory {
  private final CheckpointFiles files;
  private final int capacity;
  private final Deque<CommitRecord> records = new ArrayDeque<>();

  private CommitHistory(CheckpointFiles files, int capacity) {
    this.files = files;
    this.capacity = capacity;
  }

  /** Reads the newest commit or fails: falling back to an older one would repeat output. */
  static CommitHistory read(CheckpointFiles files, int capacity) {
    CommitHistory history = new CommitHistory(files, capacity);
    // A receipt is written after its record, so one without a record shows a loss.
    Optional<FileId> newest =
        Stream.concat(files.list(FileKind.RECEIPT).stream(), files.list(FileKind.COMMIT).stream())
            .max(FileId.OLDEST_FIRST)
            .map(file -> file.withKind(FileKind.COMMIT));
    if (newest.isPresent()) {
      try {
        history.add(CommitRecord.read(newest.get(), files));
      } catch (CheckpointException e) {
        throw history.withAdvice(e, newest.get());
      }
      history.readAncestors();
    }
    return history;
  }

  synchronized Optional<CommitRecord> latest() {
    return Optional.ofNullable(records.peekLast());
  }

  synchronized void add(CommitRecord record) {
    records.addLast(record);
    if (records.size() > capacity) {
      records.removeFirst();
    }
  }

  synchronized List<CommitRecord> retained() {
    return List.copyOf(records);
  }

  /** Adds to a failure to restore from a commit what the user can do about it. */
  CheckpointException withAdvice(CheckpointException failure, FileId commit) {
    Throwable cause = failure.getCause();
    boolean isLoss =
        cause == null
            || cause instanceof DamagedFileException
            || cause instanceof NoSuchFileException;
    if (!isLoss || Thread.currentThread().isInterrupted()) {
      return failure;
    }
    boolean hasOlder =
        files.list(FileKind.COMMIT).stream().anyMatch(other -> other.isOlderThan(commit));
    String advice =
        hasOlder
            ? (" Put back a sound copy. Or, to resume from the commit before, remove %s and its"
                    + " .receipt: the input since then is processed again, and its output repeats.")
                .formatted(files.describe(commit.path()))
            : " Put back a sound copy, or start afresh with another checkpoint location.";
    return new CheckpointException(failure.getMessage() + advice, failure);
  }

  private void readAncestors() {
    while (records.size() < capacity
        && !records.getFirst().parent().equals(CommitRecord.NO_PARENT)) {
      try {
        records.addFirst(CommitRecord.read(records.getFirst().parent(), files.withoutRetries()));
      } catch (CheckpointException e) {
        return; // Older commits are only a convenience, and this one may have been purged.
      }
    }
  }
}

package dev.strobe.state;

import dev.strobe.state.format.Content;
import dev.strobe.state.format.FileId;
import dev.strobe.state.format.FileKind;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Tidies up after commits, in the background: writes the newest one's receipt, and deletes what no
 * retained, pinned or future commit can name.
 *
 * <p>What to keep is decided as a commit is confirmed, and stays right however late the purge runs,
 * even after a takeover: a new owner starts from that commit or a later one.
 *
 * <p>A receipt has an empty payload. Its name says that the record of the same name must exist.
 */
final class Purger {
  private static final Logger LOG = LoggerFactory.getLogger(Purger.class);

  private record Plan(List<CommitRecord> retained, FileId horizon) {
    FileId newest() {
      return retained.get(retained.size() - 1).file();
    }
  }

  private final CheckpointFiles files;
  private final Executor executor;
  private final AtomicReference<@Nullable Plan> waiting = new AtomicReference<>();
  private volatile @Nullable FileId newestCommit;
  private volatile @Nullable FileId newestWithReceipt;

  Purger(CheckpointFiles files, Executor executor) {
    // The next commit brings another purge, which is all the retrying that it needs.
    this.files = files.withoutRetries();
    this.executor = executor;
  }

  /** Schedules a purge, or updates the one that is still waiting. */
  void purgeLater(List<CommitRecord> retained, FileId horizon) {
    Plan plan = new Plan(retained, horizon);
    newestCommit = plan.newest();
    if (waiting.getAndSet(plan) == null) {
      executor.execute(this::purge);
    }
  }

  /** Writes the last receipt, if the background was stopped before it could. */
  void finish() {
    FileId commit = newestCommit;
    if (commit != null && !commit.equals(newestWithReceipt)) {
      writeReceipt(commit);
    }
  }

  private void purge() {
    Plan plan = waiting.getAndSet(null);
    if (plan == null) {
      return;
    }
    writeReceipt(plan.newest());
    Set<FileId> keep = new HashSet<>();
    for (CommitRecord record : plan.retained()) {
      record.files().forEach(keep::add);
      keep.add(record.file().withKind(FileKind.RECEIPT));
    }
    try {
      // Records first, so that none is left that names a deleted file.
      deleteOlder(FileKind.COMMIT.folder(), plan.newest(), keep);
      deleteOlder(FileKind.RECEIPT.folder(), plan.newest(), keep);
      keep.addAll(Pins.neededFiles(files));
      deleteOlder(FileKind.CHANGELOG.folder(), plan.horizon(), keep);
    } catch (CheckpointException e) {
      report(e);
    }
  }

  private void deleteOlder(String folder, FileId limit, Set<FileId> keep) {
    for (String path : files.list(folder)) {
      FileId file = FileId.parse(path).orElse(limit);
      if (file.isOlderThan(limit) && (FileId.isTemporary(path) || !keep.contains(file))) {
        files.delete(path);
      }
    }
  }

  private void writeReceipt(FileId commit) {
    try {
      files.writeIfAbsent(commit.withKind(FileKind.RECEIPT), List.<Content>of(out -> {}));
      newestWithReceipt = commit;
    } catch (CheckpointException e) {
      report(e);
    }
  }

  private static void report(CheckpointException failure) {
    if (!Thread.currentThread().isInterrupted()) {
      LOG.warn("Tidying the checkpoint must wait for the next commit: {}", failure.getMessage());
    }
  }
}

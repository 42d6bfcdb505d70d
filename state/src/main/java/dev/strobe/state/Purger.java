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
 * Cleans up after commits, in the background: writes the newest commit's receipt, and deletes the
 * files that no retained, pinned or future commit can name, and the claims of earlier owners.
 *
 * <p>What to keep is decided as a commit is confirmed, and stays right however late the purge runs,
 * even after a takeover: a new owner starts from that commit or a later one.
 *
 * <p>A receipt has an empty payload. Its name says that the record of the same name must exist.
 */
final class Purger {
  private static final Logger LOG = LoggerFactory.getLogger(Purger.class);

  /**
   * However fast a job commits, a reader has this long to pin a commit that it has found, and all
   * commits within this time share one receipt and one purge.
   */
  private static final long DELAY_MILLIS = 1000;

  /** A purge makes four listings, which cost more than the files that it frees. */
  private static final long INTERVAL_MILLIS_IF_CHARGED = 30_000;

  private record Purge(FileId commit, long ticks) {}

  private record Plan(List<CommitRecord> retained, FileId horizon) {
    FileId newest() {
      return retained.get(retained.size() - 1).file();
    }
  }

  private final CheckpointFiles files;
  private final Executor executor;
  private final CheckpointSettings settings;
  private final long intervalMillis;
  private final AtomicReference<@Nullable Plan> waiting = new AtomicReference<>();
  private volatile @Nullable Plan newest;
  private volatile @Nullable FileId newestWithReceipt;
  private volatile @Nullable Purge last;

  Purger(
      CheckpointFiles files,
      Executor executor,
      CheckpointSettings settings,
      boolean chargesByRequest) {
    // The next commit brings another purge, which is all the retrying that it needs.
    this.files = files.withoutRetries();
    this.executor = executor;
    this.settings = settings;
    this.intervalMillis = chargesByRequest ? INTERVAL_MILLIS_IF_CHARGED : 0;
  }

  /** Schedules a purge, or updates the one that is still waiting. */
  void purgeLater(List<CommitRecord> retained, FileId horizon) {
    Plan plan = new Plan(retained, horizon);
    newest = plan;
    if (waiting.getAndSet(plan) == null) {
      executor.execute(this::runWaitingPurge);
    }
  }

  /** Writes the last receipt and purges, after the background thread has stopped. */
  void finish() {
    Plan plan = newest;
    Purge done = last;
    if (plan != null
        && writeReceipt(plan.newest())
        && (done == null || !done.commit().equals(plan.newest()))) {
      purge(plan);
    }
  }

  private void runWaitingPurge() {
    Plan plan = waiting.getAndSet(null);
    if (plan == null) {
      return;
    }
    // Purge even if the receipt fails: a purge may free the space that the receipt lacked.
    boolean unused = writeReceipt(plan.newest());
    try {
      settings.threads().delayWork(settings.sleeper(), DELAY_MILLIS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return;
    }
    Purge done = last;
    if (done == null || settings.sleeper().ticks() - done.ticks() >= intervalMillis) {
      purge(plan);
    }
  }

  private void purge(Plan plan) {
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
      if (last == null) {
        FileId ownClaim = new FileId(FileKind.CLAIM, plan.newest().generation(), 0);
        deleteOlder(FileKind.CLAIM.folder(), ownClaim, Set.of());
      }
      last = new Purge(plan.newest(), settings.sleeper().ticks());
    } catch (CheckpointException e) {
      report(e);
    }
  }

  private void deleteOlder(String folder, FileId limit, Set<FileId> keep) {
    for (String path : files.list(folder)) {
      FileId file = FileId.parse(path).orElse(limit);
      // A stop outlasts a command's claim, and a job removes it as it claims.
      boolean isKept = keep.contains(file) || file.kind() == FileKind.STOP;
      if (file.isOlderThan(limit) && (FileId.isTemporary(path) || !isKept)) {
        files.delete(path);
      }
    }
  }

  /** Returns whether the receipt now exists. */
  private boolean writeReceipt(FileId commit) {
    try {
      if (!commit.equals(newestWithReceipt)) {
        files.writeIfAbsent(commit.withKind(FileKind.RECEIPT), List.<Content>of(out -> {}));
        newestWithReceipt = commit;
      }
      return true;
    } catch (CheckpointException e) {
      report(e);
      return false;
    }
  }

  private static void report(CheckpointException failure) {
    if (!Thread.currentThread().isInterrupted()) {
      LOG.warn("Purging the checkpoint must wait for the next commit: {}", failure.getMessage());
    }
  }
}

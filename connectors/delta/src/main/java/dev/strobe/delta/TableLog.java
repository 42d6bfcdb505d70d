package dev.strobe.delta;

import dev.strobe.connector.NonRetryableException;
import io.delta.kernel.Operation;
import io.delta.kernel.Snapshot;
import io.delta.kernel.SnapshotBuilder;
import io.delta.kernel.TableManager;
import io.delta.kernel.Transaction;
import io.delta.kernel.TransactionCommitResult;
import io.delta.kernel.data.Row;
import io.delta.kernel.engine.Engine;
import io.delta.kernel.exceptions.ConcurrentWriteException;
import io.delta.kernel.exceptions.MaxCommitRetryLimitReachedException;
import io.delta.kernel.exceptions.TableAlreadyExistsException;
import io.delta.kernel.exceptions.TableNotFoundException;
import io.delta.kernel.expressions.Column;
import io.delta.kernel.internal.SnapshotImpl;
import io.delta.kernel.internal.snapshot.LogSegment;
import io.delta.kernel.internal.util.FileNames;
import io.delta.kernel.internal.util.Utils;
import io.delta.kernel.transaction.DataLayoutSpec;
import io.delta.kernel.transaction.UpdateTableTransactionBuilder;
import io.delta.kernel.types.StructType;
import io.delta.kernel.utils.CloseableIterable;
import io.delta.kernel.utils.FileStatus;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads a table's versions, and commits new ones beside other writers. Not thread-safe. */
final class TableLog {
  private static final Logger LOG = LoggerFactory.getLogger(TableLog.class);
  private static final String ENGINE_NAME = "Strobe";
  private static final int MAX_ATTEMPTS = 100;
  private static final int LONGEST_PAUSE_MILLIS = 200;

  /** A cleanup lists the whole log, so it is done seldom. */
  private static final long CLEANUP_INTERVAL_MILLIS = 3_600_000;

  /** Something to commit, which may have to be tried on several versions. */
  interface Change {
    /** Returns the change's actions on this version, or null if the change no longer applies. */
    @Nullable List<Row> actionsOn(Snapshot snapshot) throws IOException;
  }

  private final Location location;
  private final Engine engine;
  private long nextCleanupAt;

  /** The version that this instance last committed, which saves reading the log again. */
  private @Nullable SnapshotImpl written;

  TableLog(Location location) {
    this.location = location;
    this.engine = location.newEngine();
  }

  Location location() {
    return location;
  }

  Engine engine() {
    return engine;
  }

  Snapshot latest() {
    if (written != null && isLatest(written.getLogSegment())) {
      return written;
    }
    written = null;
    return at(null);
  }

  /**
   * Also checks the version's own file, as the table may have been deleted, recreated or cleaned.
   */
  private boolean isLatest(LogSegment log) {
    FileStatus last = log.getDeltaFileAtEndVersion();
    return statusOf(FileNames.deltaFile(log.getLogPath(), log.getVersion() + 1)).isEmpty()
        && statusOf(last.getPath()).equals(Optional.of(last));
  }

  private Optional<FileStatus> statusOf(String file) {
    try {
      return Optional.of(engine.getFileSystemClient().getFileStatus(file));
    } catch (FileNotFoundException e) {
      return Optional.empty();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  Snapshot at(@Nullable Long version) {
    try {
      SnapshotBuilder builder =
          TableManager.loadSnapshot(location.qualified()).withCommitter(new BlindAppends());
      return (version == null ? builder : builder.atVersion(version)).build(engine);
    } catch (TableNotFoundException e) {
      throw new NonRetryableException("There is no Delta table at " + location + ".", e);
    }
  }

  /** Empty if there is no table yet. It then throws if this one could not be created. */
  Optional<Snapshot> find(StructType columns, List<String> partitionColumns) throws IOException {
    try {
      return Optional.of(TableManager.loadSnapshot(location.qualified()).build(engine));
    } catch (TableNotFoundException e) {
      location.requireNoOtherFiles();
    }
    Partitions unusedButValid = new Partitions(columns, partitionColumns, location);
    return Optional.empty();
  }

  Snapshot createIfMissing(StructType columns, List<String> partitionColumns) throws IOException {
    Optional<Snapshot> found = find(columns, partitionColumns);
    if (found.isPresent()) {
      return found.get();
    }
    DataLayoutSpec layout =
        partitionColumns.isEmpty()
            ? DataLayoutSpec.noDataLayout()
            : DataLayoutSpec.partitioned(partitionColumns.stream().map(Column::new).toList());
    try {
      TableManager.buildCreateTableTransaction(location.qualified(), columns, ENGINE_NAME)
          .withDataLayoutSpec(layout)
          .withMaxRetries(1)
          .build(engine)
          .commit(engine, CloseableIterable.emptyIterable())
          // Kernel would otherwise warn at each load of the table, until its tenth version.
          .getPostCommitSnapshot()
          .orElseThrow()
          .writeCheckpoint(engine);
    } catch (TableAlreadyExistsException | ConcurrentWriteException e) {
      LOG.debug("Another writer has just created {}", location, e);
    }
    return latest();
  }

  UpdateTableTransactionBuilder transactionOn(Snapshot snapshot) {
    // Kernel's own retries would miss that another process has delivered some of the same epochs.
    return snapshot
        .buildUpdateTableTransaction(ENGINE_NAME, Operation.STREAMING_UPDATE)
        .withMaxRetries(0);
  }

  /**
   * Commits the change on the newest version, and says whether it did.
   *
   * @param base the version for whose columns and partitions its files are written
   */
  boolean commit(
      Snapshot base, Change change, Function<UpdateTableTransactionBuilder, Transaction> begin)
      throws IOException {
    Snapshot snapshot = base;
    for (int attempt = 1; ; attempt++) {
      List<Row> actions = change.actionsOn(snapshot);
      if (actions == null) {
        return false;
      }
      try {
        TransactionCommitResult result =
            begin
                .apply(transactionOn(snapshot))
                .commit(
                    engine,
                    CloseableIterable.inMemoryIterable(
                        Utils.toCloseableIterator(actions.iterator())));
        written =
            UnclusteredSnapshot.ifPossible(
                engine, (SnapshotImpl) result.getPostCommitSnapshot().orElseThrow());
        checkpointIfDue(written);
        return true;
      } catch (MaxCommitRetryLimitReachedException | ConcurrentWriteException e) {
        pause(attempt);
        long tried = snapshot.getVersion();
        snapshot = latest();
        if (snapshot.getVersion() == tried || attempt == MAX_ATTEMPTS) {
          throw e;
        }
      }
      if (!snapshot.getSchema().equals(base.getSchema())
          || !snapshot.getPartitionColumnNames().equals(base.getPartitionColumnNames())) {
        throw new IOException(
            "The columns of the table " + location + " were changed during a write.");
      }
    }
  }

  /** A failure here leaves the commit valid, and a later commit tries the checkpoint again. */
  private void checkpointIfDue(SnapshotImpl snapshot) {
    try {
      if (LogCheckpoint.isDue(snapshot)) {
        written = null;
        new LogCheckpoint(engine, snapshot).write();
        if (System.currentTimeMillis() >= nextCleanupAt) {
          nextCleanupAt = System.currentTimeMillis() + CLEANUP_INTERVAL_MILLIS;
          LogCleanup.run(engine, snapshot);
        }
      }
    } catch (IOException | RuntimeException e) {
      LOG.warn("Could not checkpoint and clean the log of {}", location, e);
    }
  }

  private static void pause(int attempt) throws InterruptedIOException {
    try {
      Thread.sleep(
          ThreadLocalRandom.current().nextInt(Math.min(LONGEST_PAUSE_MILLIS, 5 * attempt)));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException();
    }
  }
}

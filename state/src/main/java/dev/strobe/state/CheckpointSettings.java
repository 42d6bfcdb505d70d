package dev.strobe.state;

import java.time.Duration;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * What a job, a test or a simulator may change about a durable checkpoint.
 *
 * @param executor runs snapshots and purges, at any later time; null for the checkpoint's own
 *     threads. With one, nothing waits in real time, and calls to storage have no time limit.
 * @param sleeper waits between attempts at a storage operation
 * @param storagePatience how long an operation is tried, and how long storage may leave one call
 *     unanswered
 * @param retainedCommits how many commits a purge keeps
 * @param snapshotAfterBytes how much changelog makes a large store take a snapshot, counting an
 *     allowance for the time that each record takes to replay
 * @param snapshotAfterCommits how many commits old a changelog grows before a snapshot replaces it
 * @param compacts whether RocksDB compacts, which it does on its own threads at times that cannot
 *     be replayed
 */
public record CheckpointSettings(
    @Nullable Executor executor,
    Sleeper sleeper,
    Duration storagePatience,
    int retainedCommits,
    long snapshotAfterBytes,
    int snapshotAfterCommits,
    boolean compacts) {

  @FunctionalInterface
  public interface Sleeper {
    Sleeper SYSTEM =
        new Sleeper() {
          @Override
          public void sleep(long millis) throws InterruptedException {
            Thread.sleep(millis);
          }

          @Override
          public long ticks() {
            return System.nanoTime() / 1_000_000;
          }
        };

    void sleep(long millis) throws InterruptedException;

    /** Milliseconds since some fixed moment. By default, calls to storage seem to take no time. */
    default long ticks() {
      return 0;
    }
  }

  public CheckpointSettings {
    if (retainedCommits < 1 || snapshotAfterBytes < 1 || snapshotAfterCommits < 1) {
      throw new IllegalArgumentException("Retention and snapshot limits must be positive");
    }
  }

  public static CheckpointSettings defaults() {
    return new CheckpointSettings(
        null, Sleeper.SYSTEM, Duration.ofMinutes(2), 3, 48 << 20, 64, true);
  }

  public CheckpointSettings withExecutor(Executor executor) {
    return new CheckpointSettings(
        executor,
        sleeper,
        storagePatience,
        retainedCommits,
        snapshotAfterBytes,
        snapshotAfterCommits,
        compacts);
  }

  public CheckpointSettings withSleeper(Sleeper sleeper) {
    return new CheckpointSettings(
        executor,
        sleeper,
        storagePatience,
        retainedCommits,
        snapshotAfterBytes,
        snapshotAfterCommits,
        compacts);
  }

  public CheckpointSettings withRetainedCommits(int commits) {
    return new CheckpointSettings(
        executor,
        sleeper,
        storagePatience,
        commits,
        snapshotAfterBytes,
        snapshotAfterCommits,
        compacts);
  }

  public CheckpointSettings withSnapshotsAfter(long bytes, int commits) {
    return new CheckpointSettings(
        executor, sleeper, storagePatience, retainedCommits, bytes, commits, compacts);
  }
}

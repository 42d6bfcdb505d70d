package dev.strobe.execution.job;

import dev.strobe.execution.operator.Clock;
import dev.strobe.execution.standby.Standby;
import dev.strobe.state.Commit;
import dev.strobe.state.WatchedCheckpoint;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Steps a {@link Standby} on the calling thread, and gives it a thread for its stores. */
public final class StandbyDriver implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(StandbyDriver.class);

  private static final long CLOSE_TIMEOUT_SECONDS = 10;

  private final WatchedCheckpoint checkpoint;
  private final ExecutorService background =
      Executors.newSingleThreadExecutor(new DaemonThreads("strobe-standby"));
  private final Standby standby;

  /** It owns the checkpoint from here on. */
  public StandbyDriver(
      WatchedCheckpoint checkpoint, Standby.Candidate candidate, Predicate<Commit> warmUp) {
    this.checkpoint = checkpoint;
    this.standby = new Standby(checkpoint, candidate, warmUp, background, Clock.SYSTEM);
  }

  public Standby standby() {
    return standby;
  }

  /** Steps at least once, and until the wait is over or the condition holds. */
  public Optional<Standby.Outcome> stepUntil(BooleanSupplier enough) throws InterruptedException {
    for (long next = standby.step();
        standby.outcome().isEmpty() && !enough.getAsBoolean();
        next = standby.step()) {
      Thread.sleep(Math.max(1, next - Clock.SYSTEM.ticks()));
    }
    return standby.outcome();
  }

  /** Waits until no work on the stores is under way, so that the job can have them. */
  void awaitStores() throws InterruptedException {
    Semaphore done = new Semaphore(0);
    background.execute(done::release);
    done.acquire();
  }

  /** Close a checkpoint that it has taken over first. */
  @Override
  public void close() {
    background.shutdownNow();
    try (checkpoint) {
      if (!background.awaitTermination(CLOSE_TIMEOUT_SECONDS, TimeUnit.SECONDS)) {
        LOG.warn("The standby's stores are still loading, and their thread was left running");
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}

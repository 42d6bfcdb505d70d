package dev.strobe.execution.job;

import static dev.strobe.execution.operator.Timestamps.NEVER;

import dev.strobe.connector.NonRetryableException;
import dev.strobe.execution.epoch.Coordinator;
import dev.strobe.execution.epoch.JobStats;
import dev.strobe.execution.exchange.WakeupSignal;
import dev.strobe.execution.operator.Clock;
import dev.strobe.execution.plan.Plan;
import dev.strobe.state.Checkpoint;
import java.nio.file.Path;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One run of a job's tasks, from a commit until they end, fail or are cancelled. */
final class Attempt {
  private static final Logger LOG = LoggerFactory.getLogger(Attempt.class);

  private static final long COMMITTER_TIMEOUT_SECONDS = 10;
  private static final long FINISH_SECONDS = 120;

  private final Clock clock;
  private final ExecutorService committer =
      Executors.newSingleThreadExecutor(new DaemonThreads("strobe-commit"));
  private final WakeupSignal wakeupSignal = new WakeupSignal();
  private final Deployment deployment;
  private final Coordinator coordinator;
  private volatile boolean cancelled;

  Attempt(
      Plan plan,
      ExecutionBackend backend,
      Checkpoint checkpoint,
      Path scratch,
      JobStats jobStats,
      Clock clock)
      throws InterruptedException {
    this.clock = clock;
    this.deployment =
        backend.deploy(
            plan,
            checkpoint,
            scratch,
            new Coordinator.Environment(clock, committer, wakeupSignal::signal, jobStats));
    this.coordinator = deployment.coordinator();
  }

  /**
   * Coordinates on the calling thread until the attempt is over and its resources are released.
   *
   * @param afterStep called after each step of the coordinator
   * @param afterStop called as soon as the last commit of a stop is durable, before any teardown
   */
  JobOutcome run(Consumer<Coordinator> afterStep, Runnable afterStop) throws InterruptedException {
    wakeupSignal.installFor(Thread.currentThread());
    try {
      coordinate(afterStep);
      if (coordinator.isDone() && !coordinator.hasUsedUpItsInput()) {
        afterStop.run();
      }
      boolean gaveUp = coordinator.isDone() && !awaitTasks();
      long unused = coordinator.step();
      Throwable failure = coordinator.failure();
      if (failure != null) {
        return new JobOutcome.Failed(deployment.explain(failure));
      }
      if (gaveUp) {
        return new JobOutcome.Failed(
            new NonRetryableException(
                "All of the job's work is committed, but a finalization callback or a teardown has not returned within %d seconds. Give the call that blocks a time limit.%s"
                    .formatted(FINISH_SECONDS, coordinator.codeLocation())));
      }
      return coordinator.isDone() && coordinator.hasUsedUpItsInput()
          ? new JobOutcome.Finished(coordinator.isDraining())
          : new JobOutcome.Cancelled();
    } finally {
      release();
    }
  }

  private void coordinate(Consumer<Coordinator> afterStep) {
    while (!cancelled) {
      long wakeUpAt = deployment.step();
      afterStep.accept(coordinator);
      if (coordinator.isDone() || coordinator.failure() != null) {
        return;
      }
      long millis = wakeUpAt == NEVER ? Integer.MAX_VALUE : wakeUpAt - clock.ticks();
      if (millis > 0 && !coordinator.hasMessages()) {
        wakeupSignal.await(TimeUnit.MILLISECONDS.toNanos(millis));
      }
    }
  }

  /**
   * Waits while the tasks run the last commit's callbacks, which may fail, and their teardown.
   * Returns false on a timeout.
   */
  private boolean awaitTasks() throws InterruptedException {
    long giveUpAt = clock.ticks() + TimeUnit.SECONDS.toMillis(FINISH_SECONDS);
    while (!cancelled && coordinator.failure() == null && !deployment.haveFinished()) {
      if (clock.ticks() >= giveUpAt) {
        return false;
      }
      long unused = coordinator.step();
    }
    return true;
  }

  Coordinator coordinator() {
    return coordinator;
  }

  Deployment deployment() {
    return deployment;
  }

  void cancel() {
    cancelled = true;
    wakeUp();
  }

  void wakeUp() {
    wakeupSignal.signal();
  }

  /** Whether a commit hangs in storage, so that no other may be started. */
  boolean isStillCommitting() {
    return !committer.isTerminated();
  }

  private void release() throws InterruptedException {
    committer.shutdownNow();
    deployment.stop();
    if (!committer.awaitTermination(COMMITTER_TIMEOUT_SECONDS, TimeUnit.SECONDS)) {
      LOG.warn("A write to the checkpoint ignores interrupts, and its thread was left running");
    }
    coordinator.close();
    try {
      deployment.close();
    } catch (RuntimeException e) {
      LOG.warn("Could not remove the job's temporary files", e);
    }
  }
}

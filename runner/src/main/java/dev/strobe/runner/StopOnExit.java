package dev.strobe.runner;

import dev.strobe.execution.job.RunningJob;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A shutdown hook that has a job commit its open epoch and hand over on SIGTERM, Ctrl-C or {@code
 * System.exit}. If that fails, the exit status is 1, since the usual status would look like a clean
 * stop.
 */
final class StopOnExit {
  private static final Logger LOG = LoggerFactory.getLogger(StopOnExit.class);

  /** Only a halt can change the status, and it cuts the application's own shutdown hooks short. */
  private static final long OTHER_HOOKS_MILLIS = 3_000;

  /** The jobs of this process that have not ended. */
  private static final Map<RunningJob, CompletableFuture<Boolean>> RUNNING =
      new ConcurrentHashMap<>();

  private StopOnExit() {}

  /** Adds the hook. {@code end} tells whether the job ended cleanly, after its last metrics. */
  static void arrange(RunningJob job, CompletableFuture<Boolean> end) {
    Thread hook = new Thread(() -> stop(job, end), "strobe-exit");
    RUNNING.put(job, end);
    unlessExiting(() -> Runtime.getRuntime().addShutdownHook(hook));
    var unused =
        end.whenComplete(
            (clean, failure) -> {
              RUNNING.remove(job);
              unlessExiting(() -> Runtime.getRuntime().removeShutdownHook(hook));
            });
  }

  private static void stop(RunningJob job, CompletableFuture<Boolean> end) {
    long seconds = RunningJob.STOP_TIMEOUT.toSeconds();
    long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(seconds);
    job.handOver();
    if (endsCleanly(end, deadline)) {
      return;
    }
    if (!end.isDone()) {
      LOG.error(
          "The job did not stop within {} seconds. It will resume from its last commit, and repeat what it has done since. -Dstrobe.stopSeconds allows more time.{}",
          seconds,
          job.codeLocation());
    }
    for (CompletableFuture<Boolean> other : RUNNING.values()) {
      boolean unused = endsCleanly(other, deadline);
    }
    try {
      Thread.sleep(OTHER_HOOKS_MILLIS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    Runtime.getRuntime().halt(1);
  }

  private static boolean endsCleanly(CompletableFuture<Boolean> end, long deadline) {
    try {
      return end.get(deadline - System.nanoTime(), TimeUnit.NANOSECONDS);
    } catch (InterruptedException | ExecutionException | TimeoutException e) {
      return false;
    }
  }

  /** Whether the JVM has begun to run its shutdown hooks. */
  static boolean isExiting() {
    try {
      Runtime.getRuntime().removeShutdownHook(new Thread(() -> {}));
      return false;
    } catch (IllegalStateException exiting) {
      return true;
    }
  }

  private static void unlessExiting(Runnable change) {
    try {
      change.run();
    } catch (IllegalStateException exiting) {
      LOG.debug("The JVM is exiting, and its hooks are fixed", exiting);
    }
  }
}

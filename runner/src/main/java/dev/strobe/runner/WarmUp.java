package dev.strobe.runner;

import dev.strobe.connector.Preloader;
import dev.strobe.execution.job.DaemonThreads;
import dev.strobe.execution.plan.Plan;
import dev.strobe.execution.plan.Step;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Readies a standby's JVM for its job, once. In a JVM that has run no task, loading and generating
 * classes would take longer than all the rest of a takeover. A failure costs only that time.
 */
final class WarmUp {
  private static final Logger LOG = LoggerFactory.getLogger(WarmUp.class);

  /** A system that does not answer must not keep a standby from being ready. */
  private static final long LIMIT_SECONDS = 30;

  private final FutureTask<Void> task;

  WarmUp(Callable<Void> work) {
    this.task = new FutureTask<>(work);
  }

  static WarmUp of(Plan plan, int parallelism) {
    return new WarmUp(
        () -> {
          PracticeJob.runOnce();
          Preloader classes = new Preloader("dev/strobe/(?:operators|execution|state|portable)/");
          for (Step step : plan.steps()) {
            var unused = classes.loadFrom(step.factory().getClass());
            try {
              step.factory().warmUp(parallelism);
            } catch (InterruptedException e) {
              throw e;
            } catch (Exception | LinkageError e) {
              LOG.debug("Could not warm up \"{}\"", step.name(), e);
            }
          }
          return null;
        });
  }

  /** Returns when the work is done or given up. Only the first call does any. */
  void run() {
    if (task.isDone()) {
      return;
    }
    new DaemonThreads("strobe-warm-up").newThread(task).start();
    try {
      task.get(LIMIT_SECONDS, TimeUnit.SECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } catch (CancellationException | ExecutionException | TimeoutException e) {
      LOG.debug("The standby is not fully warmed up", e);
    } finally {
      cancel();
    }
  }

  /** Any thread may call this. {@link #run} then returns at once. */
  void cancel() {
    task.cancel(/* mayInterruptIfRunning= */ true);
  }
}

package dev.strobe.spark.driver;

import dev.strobe.execution.job.DaemonThreads;
import dev.strobe.execution.job.RunningJob;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import org.apache.beam.sdk.function.ThrowingRunnable;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The threads that dismiss the agents of executors that leave, and step an {@link Autoscaler}. */
final class FleetSupervisor implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(FleetSupervisor.class);
  private static final long POLL_MILLIS = 200;

  private final Fleet fleet;
  private final Agents agents;
  private final RunningJob job;
  private final Predicate<String> hasTasks;
  private final ScheduledExecutorService threads =
      Executors.newScheduledThreadPool(2, new DaemonThreads("strobe-fleet"));

  FleetSupervisor(
      Fleet fleet,
      Agents agents,
      RunningJob job,
      Predicate<String> hasTasks,
      @Nullable Autoscaler autoscaler) {
    this.fleet = fleet;
    this.agents = agents;
    this.job = job;
    this.hasTasks = hasTasks;
    repeat(this::dismissLeaving);
    if (autoscaler != null) {
      repeat(() -> autoscaler.step(job));
    }
  }

  private void repeat(ThrowingRunnable step) {
    var unused =
        threads.scheduleWithFixedDelay(
            () -> {
              try {
                step.run();
              } catch (Throwable t) {
                if (!threads.isShutdown()) {
                  LOG.warn("Could not adjust the job's executors, and will try again", t);
                }
              }
            },
            0,
            POLL_MILLIS,
            TimeUnit.MILLISECONDS);
  }

  private void dismissLeaving() {
    for (String executor : agents.executors()) {
      if (!fleet.isLeaving(executor) || job.rescales().underWay() != null) {
        continue;
      }
      if (!hasTasks.test(executor)) {
        agents.dismiss(executor);
      }
    }
  }

  @Override
  public void close() {
    threads.shutdownNow();
  }
}

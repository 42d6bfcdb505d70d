package dev.strobe.execution.job;

import dev.strobe.execution.operator.Clock;
import dev.strobe.execution.plan.Plan;
import dev.strobe.execution.plan.Scale;
import dev.strobe.execution.scale.Preparation;
import dev.strobe.execution.scale.Rescaler;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Gives a {@link Rescaler} a backend and threads. A job that is never rescaled starts none. */
final class RescaleDriver implements Rescaler.Host, AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(RescaleDriver.class);

  private static final long CLOSE_TIMEOUT_SECONDS = 10;

  private final ExecutionBackend backend;
  private final ExecutorService background =
      Executors.newCachedThreadPool(new DaemonThreads("strobe-rescale"));

  RescaleDriver(ExecutionBackend backend) {
    this.backend = backend;
  }

  Rescaler newRescaler(Plan plan, Runnable wakeUp, Clock clock) {
    return new Rescaler(plan, this, background, wakeUp, clock);
  }

  @Override
  public Scale scaleOf(Plan plan) {
    return backend.settingsFor(plan).scale();
  }

  @Override
  public Preparation prepare(Plan plan) {
    return backend.prepare(plan);
  }

  /** Waits until the last preparation is closed. Call it before the checkpoint closes. */
  @Override
  public void close() {
    background.shutdown();
    try {
      if (!background.awaitTermination(CLOSE_TIMEOUT_SECONDS, TimeUnit.SECONDS)) {
        LOG.warn("State is still being copied for a rescale, and its thread was left running");
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}

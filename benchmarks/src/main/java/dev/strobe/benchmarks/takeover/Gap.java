package dev.strobe.benchmarks.takeover;

import dev.strobe.benchmarks.harness.ChildJvm;

/**
 * One takeover, as a consumer of the job's output saw it.
 *
 * @param seconds from the event until the first result that the successor made
 */
public record Gap(double seconds, Traffic.Window window) {
  /** Waits until the successor has caught up. */
  static Gap since(long eventAt, Traffic traffic, ChildJvm<?> successor)
      throws InterruptedException {
    double seconds = (traffic.awaitResultOf(successor) - eventAt) / 1e9;
    return new Gap(seconds, traffic.awaitCaughtUp(successor));
  }
}

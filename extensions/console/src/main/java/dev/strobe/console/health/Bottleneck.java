package dev.strobe.console.health;

import dev.strobe.console.view.JobStatus;
import dev.strobe.runner.monitor.TransformGraph;
import org.jspecify.annotations.Nullable;

/** Finds the transform that limits a job's throughput right now. */
final class Bottleneck {
  private static final double HEAVY = 0.5;

  private Bottleneck() {}

  /** Returns null if every task has time to spare. */
  static @Nullable String of(JobStatus status, TransformGraph graph) {
    int lastHeldBack =
        status.steps().stream()
            .filter(step -> step.figures().backPressure() >= HEAVY)
            .mapToInt(JobStatus.Step::stage)
            .max()
            .orElse(Integer.MAX_VALUE);
    return status.steps().stream()
        .filter(step -> step.stage() > lastHeldBack)
        .map(JobStatus.Step::transform)
        .findFirst()
        .orElse(null);
  }
}

package dev.strobe.console.health;

import static java.util.Objects.requireNonNullElse;

import dev.strobe.console.view.JobStatus;
import dev.strobe.runner.monitor.TransformGraph;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The transform that limits a job's throughput right now.
 *
 * @param isCertain false if it is a read, whose waiting on a socket cannot be told from work
 */
record Bottleneck(String transform, boolean isCertain) {
  private static final double FULL = 0.7;
  private static final double HELD_BACK = 0.5;

  /** Returns null if the job has time to spare. */
  static @Nullable Bottleneck of(List<JobStatus.Step> steps, TransformGraph graph, boolean atOnce) {
    Map<Integer, List<JobStatus.Step>> stages =
        steps.stream().collect(Collectors.groupingBy(JobStatus.Step::stage));
    boolean isHeldBack =
        steps.stream().anyMatch(step -> step.figures().backPressure() >= HELD_BACK);
    // Reads come last, since a reader that waits on a socket looks busier than any other step.
    for (boolean withReads : new boolean[] {false, true}) {
      Map<Integer, Double> work = new HashMap<>();
      stages.forEach((stage, own) -> work.put(stage, workOf(own, graph, withReads)));
      Map.Entry<Integer, Double> busiest =
          work.entrySet().stream().max(Map.Entry.comparingByValue()).orElse(null);
      // Stages that take turns share the same second.
      double total = work.values().stream().mapToDouble(Double::doubleValue).sum();
      if (busiest != null && (isHeldBack || (atOnce ? busiest.getValue() : total) >= FULL)) {
        return steps.stream()
            .filter(step -> step.stage() == busiest.getKey())
            .filter(step -> withReads || !graph.part(step.name()).reads())
            .collect(
                Collectors.groupingBy(
                    JobStatus.Step::transform, Collectors.summingDouble(Bottleneck::shareOf)))
            .entrySet()
            .stream()
            .max(Comparator.comparingDouble(Map.Entry::getValue))
            .map(slowest -> new Bottleneck(slowest.getKey(), !withReads))
            .orElse(null);
      }
    }
    return null;
  }

  private static double workOf(
      List<JobStatus.Step> stage, TransformGraph graph, boolean withReads) {
    double reading =
        stage.stream()
            .filter(step -> !withReads && graph.part(step.name()).reads())
            .mapToDouble(Bottleneck::shareOf)
            .sum();
    return Math.max(0, requireNonNullElse(stage.get(0).figures().busy(), 0.0) - reading);
  }

  private static double shareOf(JobStatus.Step step) {
    return requireNonNullElse(step.figures().timeShare(), 0.0);
  }
}

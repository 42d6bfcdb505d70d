package dev.strobe.console.view;

import static dev.strobe.execution.operator.Timestamps.END_OF_TIME;
import static dev.strobe.execution.operator.Timestamps.START_OF_TIME;

import dev.strobe.execution.inspect.TaskTime;
import dev.strobe.execution.operator.Gauges;
import dev.strobe.execution.plan.Plan;
import dev.strobe.runner.monitor.TransformGraph;
import java.util.DoubleSummaryStatistics;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Aggregates one step's statistics over its tasks, with rates since the previous update. */
final class StepStats {
  private final TransformGraph.Part part;
  private final Map<Integer, RateCounter> elements = new HashMap<>();
  private final Map<Integer, RateCounter> heldBackNanos = new HashMap<>();
  private final Map<Integer, RateCounter> late = new HashMap<>();
  private final Map<Integer, RateCounter> dropped = new HashMap<>();
  private final Map<Integer, Double> recentElements = new HashMap<>();
  private final Map<Integer, RecentTime> times = new HashMap<>();
  private long updatedAt;

  StepStats(TransformGraph.Part part, long now) {
    this.part = part;
    this.updatedAt = now;
  }

  JobStatus.Step update(List<JobStatus.TaskStep> tasks, long stateBytes, long now, long wallClock) {
    for (JobStatus.TaskStep each : tasks) {
      int partition = each.task().id().partition();
      heldBackNanos
          .computeIfAbsent(partition, unused -> new RateCounter(updatedAt))
          .update(each.task().heldBackNanos(), now);
      TaskTime time = each.task().time();
      if (!time.steps().isEmpty()) {
        times
            .computeIfAbsent(partition, unused -> new RecentTime(time.steps().size()))
            .update(time);
      }
      late.computeIfAbsent(partition, unused -> new RateCounter(updatedAt))
          .update(each.step().gauges().late(), now);
      dropped
          .computeIfAbsent(partition, unused -> new RateCounter(updatedAt))
          .update(each.step().gauges().dropped(), now);
      if (each.step().gauges().elements() != Gauges.UNKNOWN) {
        elements
            .computeIfAbsent(partition, unused -> new RateCounter(updatedAt))
            .update(each.step().gauges().elements(), now);
      }
    }
    updatedAt = now;
    elements.forEach(
        (task, count) ->
            recentElements.merge(
                task, count.perSecondAt(now), (old, more) -> RecentTime.KEPT * old + more));
    forgetRemovedTasks(tasks);
    Long watermark =
        tasks.stream()
            .map(each -> each.step().progress().outputWatermark())
            .min(Long::compare)
            .orElse(null);
    Stats stats =
        new Stats(
            elements.values().stream()
                .map(count -> count.perSecondAt(now))
                .reduce(Double::sum)
                .orElse(null),
            Math.min(
                1,
                heldBackNanos.values().stream()
                    .mapToDouble(nanos -> nanos.perSecondAt(now) / 1e9)
                    .max()
                    .orElse(0)),
            tasks.stream()
                .map(each -> each.step().gauges().backlogBytes())
                .filter(bytes -> bytes != Gauges.UNKNOWN)
                .reduce(Long::sum)
                .orElse(null),
            stateBytes,
            tasks.stream().mapToLong(each -> each.step().heapBytes()).sum(),
            watermark,
            watermark == null || watermark <= START_OF_TIME || watermark >= END_OF_TIME
                ? null
                : Math.max(0, wallClock - watermark),
            largest(tasks, (time, each) -> time.ofStep(indexOf(each))),
            largest(tasks, (time, each) -> time.busy()),
            skew(),
            late.values().stream().mapToLong(RateCounter::total).sum(),
            dropped.values().stream().mapToLong(RateCounter::total).sum());
    String name = part.step().name();
    return new JobStatus.Step(
        name,
        part.step().path().label(),
        part.transform(),
        part.stage() + 1,
        tasks.size(),
        part.step().factory().describe(),
        part.inputs(),
        elements.values().stream().map(RateCounter::total).reduce(Long::sum).orElse(null),
        stats);
  }

  private @Nullable Double largest(
      List<JobStatus.TaskStep> tasks, BiFunction<RecentTime, JobStatus.TaskStep, Double> share) {
    return tasks.stream()
        .flatMap(
            each ->
                Stream.ofNullable(times.get(each.task().id().partition()))
                    .map(time -> share.apply(time, each)))
        .max(Double::compare)
        .orElse(null);
  }

  private static int indexOf(JobStatus.TaskStep each) {
    return each.task().steps().indexOf(each.step());
  }

  /** Tasks that a rescale has removed would count as idle, and so as skew. */
  private void forgetRemovedTasks(List<JobStatus.TaskStep> tasks) {
    tasks.stream()
        .filter(each -> each.step().progress().keyGroups().end() == Plan.KEY_GROUPS)
        .map(each -> each.task().id().partition())
        .forEach(last -> recentElements.keySet().removeIf(task -> task > last));
  }

  private @Nullable Double skew() {
    DoubleSummaryStatistics loads =
        recentElements.values().stream().mapToDouble(Double::doubleValue).summaryStatistics();
    return part.step().keyed() && loads.getSum() >= 1 ? loads.getMax() / loads.getAverage() : null;
  }
}

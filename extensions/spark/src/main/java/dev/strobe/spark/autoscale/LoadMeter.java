package dev.strobe.spark.autoscale;

import static java.util.Objects.requireNonNull;

import dev.strobe.execution.inspect.TaskTime;
import dev.strobe.execution.operator.Gauges;
import dev.strobe.execution.task.StepStatus;
import dev.strobe.execution.task.TaskId;
import dev.strobe.execution.task.TaskStatus;
import java.util.Collections;
import java.util.Comparator;
import java.util.DoubleSummaryStatistics;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;

/** Turns two readings of a job's tasks into its {@link Load} between them. */
public final class LoadMeter {
  private Map<TaskId, TaskStatus> last = Map.of();
  private long lastAt;

  /** Forgets the last reading. */
  public void reset() {
    last = Map.of();
  }

  /** Empty unless the same starts of the same tasks gave both readings. */
  public Optional<Load> measure(
      List<TaskStatus> tasks, boolean stagesRunAtOnce, int slots, long now) {
    Map<TaskId, TaskStatus> before = last;
    double seconds = (now - lastAt) / 1e3;
    last =
        tasks.stream().collect(Collectors.toMap(TaskStatus::id, task -> task, (one, other) -> one));
    lastAt = now;
    if (tasks.isEmpty() || slots == 0 || !before.keySet().equals(last.keySet())) {
      return Optional.empty();
    }
    Map<Integer, DoubleSummaryStatistics> stages = new HashMap<>();
    Map<Integer, Long> records = new HashMap<>();
    long backlog = -1;
    for (TaskStatus task : tasks) {
      TaskStatus earlier = requireNonNull(before.get(task.id()));
      long nanos = busyNanos(task.time()) - busyNanos(earlier.time());
      // A task that is restoring is busy, but not with the load.
      if (nanos < 0 || earlier.elements() == Gauges.UNKNOWN) {
        return Optional.empty();
      }
      stages
          .computeIfAbsent(task.id().stage(), unused -> new DoubleSummaryStatistics())
          .accept(nanos / 1e9 / seconds);
      records.merge(
          task.id().stage(), Math.max(0, task.elements() - earlier.elements()), Long::sum);
      for (StepStatus step : task.steps()) {
        long bytes = step.gauges().backlogBytes();
        backlog = bytes == Gauges.UNKNOWN ? backlog : Math.max(0, backlog) + bytes;
      }
    }
    // Stages that take turns share all slots. Otherwise each has its own, and the slowest counts.
    double width = stagesRunAtOnce ? widest(stages) : slots;
    DoubleStream shares = stages.values().stream().mapToDouble(stage -> stage.getSum() / width);
    DoubleStream peaks = stages.values().stream().mapToDouble(DoubleSummaryStatistics::getMax);
    double busy = stagesRunAtOnce ? shares.max().orElse(0) : shares.sum();
    double busiest = stagesRunAtOnce ? peaks.max().orElse(0) : peaks.sum();
    // Sources read in bursts, but the stage with the most to do works steadily.
    int slowest =
        Collections.max(
                stages.entrySet(), Comparator.comparingDouble(stage -> stage.getValue().getSum()))
            .getKey();
    return Optional.of(
        new Load(
            Math.min(1, busy),
            Math.min(1, Math.max(busy, busiest)),
            records.getOrDefault(slowest, 0L) / seconds,
            backlog));
  }

  private static long widest(Map<Integer, DoubleSummaryStatistics> stages) {
    return stages.values().stream().mapToLong(DoubleSummaryStatistics::getCount).max().orElse(1);
  }

  private static long busyNanos(TaskTime time) {
    return time.steps().stream().mapToLong(nanos -> nanos).sum() + time.engine();
  }
}

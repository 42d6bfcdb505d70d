package dev.strobe.console.health;

import dev.strobe.execution.operator.Gauges;
import dev.strobe.execution.task.TaskId;
import dev.strobe.execution.task.TaskStatus;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Measures how long each task has given no sign of life. A task that is only slow still takes
 * elements, and one under back-pressure still counts its waiting.
 */
final class Silences {
  /** A longer gap between two readings is a pause of the whole process, and no task's fault. */
  private static final long LONGEST_STEP_MILLIS = 5000;

  /**
   * How long a task has been silent.
   *
   * @param step the index of the step that has had its time, or null if none has
   */
  record Silence(TaskStatus task, long millis, @Nullable Integer step) {}

  private Map<TaskId, Silence> byTask = Map.of();
  private long readAt;

  /** Returns the longest silence. */
  Optional<Silence> update(long at, List<TaskStatus> tasks) {
    long elapsed = Math.min(LONGEST_STEP_MILLIS, at - readAt);
    Map<TaskId, Silence> next = new HashMap<>();
    for (TaskStatus task : tasks) {
      Silence before = byTask.get(task.id());
      boolean isSilent =
          before != null
              && !task.answered()
              && task.elements() != Gauges.UNKNOWN
              && task.elements() == before.task().elements()
              && task.heldBackNanos() == before.task().heldBackNanos();
      next.putIfAbsent(
          task.id(),
          before != null && isSilent
              ? new Silence(task, before.millis() + elapsed, stepBetween(before.task(), task))
              : new Silence(task, 0, null));
    }
    byTask = next;
    readAt = at;
    return tasks.stream()
        .flatMap(task -> Optional.ofNullable(next.get(task.id())).stream())
        .filter(silence -> silence.millis() > 0)
        .max(Comparator.comparingLong(Silence::millis));
  }

  private static @Nullable Integer stepBetween(TaskStatus before, TaskStatus after) {
    List<Long> then = before.time().steps();
    List<Long> now = after.time().steps();
    return IntStream.range(0, Math.min(then.size(), now.size()))
        .filter(step -> now.get(step) > then.get(step))
        .boxed()
        .max(Comparator.comparingLong(step -> now.get(step) - then.get(step)))
        .orElse(null);
  }
}

package dev.strobe.execution.local;

import static dev.strobe.execution.operator.Timestamps.NEVER;

import dev.strobe.execution.epoch.TaskGateway;
import dev.strobe.execution.inspect.Inspection;
import dev.strobe.execution.task.TaskCommand;
import dev.strobe.execution.task.TaskSlot;
import dev.strobe.execution.task.TaskStatus;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/** All of a job's tasks in this process. */
final class TaskSlots implements TaskGateway {
  /** A task is a straggler once it has run this many times as long as its stage's median. */
  private static final int SLOWNESS = 2;

  private static final long MIN_STRAGGLER_MILLIS = 1000;

  private final List<List<TaskSlot>> stages = new ArrayList<>();

  /** Slots must come in the order of their stages. */
  void add(int stage, TaskSlot slot) {
    if (stage == stages.size()) {
      stages.add(new ArrayList<>());
    }
    stages.get(stage).add(slot);
  }

  @Override
  public int countIn(int stage) {
    return stages.get(stage).size();
  }

  @Override
  public void send(int stage, TaskCommand command) {
    stages.get(stage).forEach(slot -> slot.post(command));
  }

  @Override
  public List<String> codeLocation() {
    return slots().map(TaskSlot::codeLocation).filter(Objects::nonNull).toList();
  }

  @Override
  public List<TaskStatus> read() {
    return slots().map(TaskSlot::read).filter(Objects::nonNull).toList();
  }

  @Override
  public List<Inspection.Findings> inspect(Inspection request) {
    return slots().map(slot -> slot.inspect(request)).filter(Objects::nonNull).toList();
  }

  /** Copies the stragglers of stages that are half done, and returns when to check again. */
  long speculateOnStragglers(long now) {
    long next = NEVER;
    for (List<TaskSlot> stage : stages) {
      long[] took = stage.stream().mapToLong(TaskSlot::tookMillis).sorted().toArray();
      long median = took[(took.length - 1) / 2];
      for (TaskSlot slot : stage) {
        long since = slot.speculatableSince();
        if (median != NEVER && since != NEVER) {
          long dueAt = since + Math.max(MIN_STRAGGLER_MILLIS, SLOWNESS * median);
          if (dueAt <= now) {
            slot.speculate();
          } else {
            next = Math.min(next, dueAt);
          }
        }
      }
    }
    return next;
  }

  void cancel() {
    slots().forEach(TaskSlot::cancel);
  }

  private Stream<TaskSlot> slots() {
    return stages.stream().flatMap(List::stream);
  }
}

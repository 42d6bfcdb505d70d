package dev.strobe.execution.epoch;

import dev.strobe.execution.operator.Barrier;
import dev.strobe.execution.plan.Plan;
import dev.strobe.execution.task.StepReport;
import dev.strobe.execution.task.TaskEvent;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** The reports that tasks have sent so far about the end of one epoch. */
final class EpochReports {
  private final Barrier barrier;
  private final int[] awaited;
  private final List<TaskEvent.EpochEnded> reports = new ArrayList<>();

  EpochReports(Barrier barrier, Plan plan, TaskGateway tasks) {
    this.barrier = barrier;
    this.awaited = IntStream.range(0, plan.stages().size()).map(tasks::countIn).toArray();
  }

  /** Adds a report, and returns whether all tasks of its stage have now reported. */
  boolean add(TaskEvent.EpochEnded report) {
    reports.add(report);
    return --awaited[report.task().stage()] == 0;
  }

  Barrier barrier() {
    return barrier;
  }

  boolean isComplete() {
    return IntStream.of(awaited).allMatch(tasks -> tasks == 0);
  }

  /** The stage furthest upstream that has not ended the epoch. */
  int firstAwaitedStage() {
    return IntStream.range(0, awaited.length).filter(i -> awaited[i] > 0).findFirst().orElseThrow();
  }

  boolean allFinished() {
    return reports.stream().allMatch(TaskEvent.EpochEnded::finished);
  }

  boolean allCaughtUp() {
    return reports.stream().allMatch(TaskEvent.EpochEnded::caughtUp);
  }

  boolean awaitsCommit() {
    return reports.stream().anyMatch(TaskEvent.EpochEnded::awaitsCommit);
  }

  boolean tookElements() {
    return reports.stream().anyMatch(TaskEvent.EpochEnded::tookElements);
  }

  /** The time that ending the epoch took from the slowest task of each stage, summed. */
  long endingNanos() {
    long[] slowest = new long[awaited.length];
    for (TaskEvent.EpochEnded report : reports) {
      int stage = report.task().stage();
      slowest[stage] = Math.max(slowest[stage], report.endingNanos());
    }
    return LongStream.of(slowest).sum();
  }

  /** Whether the epoch has effects that show only in the next one. */
  boolean isUnsettled() {
    return awaitsCommit() || timeAdvanceMillis() > 0;
  }

  long timeAdvanceMillis() {
    return reports.stream().mapToLong(TaskEvent.EpochEnded::timeAdvanceMillis).max().orElse(0);
  }

  /** Every task's report, in the plan's order. */
  List<TaskEvent.EpochEnded> all() {
    return reports.stream()
        .sorted(
            Comparator.comparingInt((TaskEvent.EpochEnded r) -> r.task().stage())
                .thenComparingInt(r -> r.task().partition()))
        .toList();
  }

  /** Every step of every task, in the plan's order. */
  List<StepReport> steps() {
    return all().stream().flatMap(report -> report.steps().stream()).toList();
  }
}

package dev.strobe.execution.task;

import java.io.Serializable;
import java.util.List;

/** A message from a task to the coordinator. */
public sealed interface TaskEvent extends Serializable {
  /**
   * The task has ended an epoch.
   *
   * @param steps filled only if the epoch commits
   * @param tookElements whether any of its steps read or took in an element
   * @param endingNanos how long its operators took to flush and save
   * @param wakeUpInMillis how soon it has work without new input, or {@code NEVER}
   * @param timeAdvanceMillis how far it moved the virtual time
   */
  record EpochEnded(
      TaskId task,
      long epoch,
      List<StepReport> steps,
      boolean finished,
      boolean caughtUp,
      boolean awaitsCommit,
      boolean tookElements,
      long endingNanos,
      long wakeUpInMillis,
      long timeAdvanceMillis,
      LetterReport letters)
      implements TaskEvent {
    /** Returns this report without the stores' changes, which cannot leave their process. */
    public EpochEnded withoutChanges() {
      return new EpochEnded(
          task,
          epoch,
          steps.stream().map(StepReport::withoutChanges).toList(),
          finished,
          caughtUp,
          awaitsCommit,
          tookElements,
          endingNanos,
          wakeUpInMillis,
          timeAdvanceMillis,
          letters);
    }
  }

  /** Work is ready that must wait for the open epoch's end, if stages run one after another. */
  record WorkReady() implements TaskEvent {}

  /** Output of that epoch waits for its commit. */
  record OutputWaits(long epoch) implements TaskEvent {}

  /** An operator can go on only after a commit. */
  record CommitWanted() implements TaskEvent {}

  /** The task has more changes than should wait for a commit. */
  record Overloaded(long epoch) implements TaskEvent {}

  /** All of the task's watermarks have reached the end of time. */
  record Finished(TaskId task) implements TaskEvent {}

  /** The task has stopped with an exception. */
  record Failed(Throwable cause) implements TaskEvent {}
}

package dev.strobe.execution.task;

import dev.strobe.execution.letters.DeadLetter;
import dev.strobe.execution.operator.Barrier;
import dev.strobe.execution.operator.CommitNotice;
import dev.strobe.execution.operator.Deadline;
import java.io.Serializable;
import java.util.List;

/** A message from the coordinator to a task. */
public sealed interface TaskCommand extends Serializable {
  /** Lets the task work until it has ended the given epoch. */
  record Run(long throughEpoch) implements TaskCommand {}

  /** Makes a source task end its epoch. Other tasks get the barrier through their channels. */
  record EndEpoch(Barrier barrier) implements TaskCommand {}

  /** A commit is durable. */
  record Committed(CommitNotice notice) implements TaskCommand {}

  /** Makes sources stop reading and release their watermarks. */
  record Drain() implements TaskCommand {}

  /** Dead letters that are to enter their steps in the given epoch, and in no other. */
  record FeedBack(long epoch, List<Letter> letters) implements TaskCommand {
    /** A letter, with the index of its step in the stage. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    public record Letter(DeadLetter.Id id, int step, byte[] contents, Deadline deadline)
        implements Serializable {}
  }

  /** Pauses or resumes the task. */
  record Pause(boolean paused) implements TaskCommand {}

  /** The job is over, and its last commit is durable. */
  record Finish() implements TaskCommand {}
}

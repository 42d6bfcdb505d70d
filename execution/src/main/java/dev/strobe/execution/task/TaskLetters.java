package dev.strobe.execution.task;

import dev.strobe.execution.letters.DeadLetter;
import dev.strobe.execution.operator.CallRecord;
import dev.strobe.execution.operator.Feeding;
import dev.strobe.execution.plan.PoisonPolicy;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A task's dealings with dead letters in its open epoch. They leave with the epoch's report, so
 * they count only if the rest of the epoch does, and the task keeps no state for them.
 */
final class TaskLetters {
  private final PoisonPolicy policy;
  private final List<CallRecord> setAside = new ArrayList<>();
  private final Map<DeadLetter.Id, Feeding> answers = new HashMap<>();
  private TaskCommand.@Nullable FeedBack waiting;
  private int offered;

  TaskLetters(PoisonPolicy policy) {
    this.policy = policy;
  }

  /** The coordinator counts all of the job's letters. This check only bounds a task's memory. */
  void setAside(CallRecord call) {
    if (setAside.size() - offered >= policy.maxDeadLetters()) {
      throw policy.limitReached();
    }
    setAside.add(call);
  }

  void expect(TaskCommand.FeedBack command) {
    waiting = command;
  }

  /** Feeds back the letters that were sent for this epoch. Those of a past one are sent again. */
  boolean feedBack(long epoch, OperatorChain operators) {
    TaskCommand.FeedBack command = waiting;
    if (command == null || command.epoch() > epoch) {
      return false;
    }
    waiting = null;
    if (command.epoch() < epoch) {
      return false;
    }
    for (TaskCommand.FeedBack.Letter letter : command.letters()) {
      offered++;
      Feeding answer = operators.feedBack(letter);
      if (!(answer instanceof Feeding.Elsewhere)) {
        answers.put(letter.id(), answer);
      }
    }
    return true;
  }

  LetterReport endEpoch() {
    LetterReport report = new LetterReport(List.copyOf(setAside), Map.copyOf(answers));
    setAside.clear();
    answers.clear();
    offered = 0;
    return report;
  }
}

package dev.strobe.runner;

import dev.strobe.execution.plan.Plan;
import dev.strobe.execution.plan.Step;
import dev.strobe.state.Checkpoint;
import java.util.ArrayDeque;
import java.util.Queue;

/** Checks the external systems that a job's steps need, and creates what is missing in them. */
final class StepPreparation {
  private final Queue<Step> unprepared = new ArrayDeque<>();

  /** Only checks in a standby, which must create nothing before its claim. */
  StepPreparation(Plan plan, boolean standby) {
    for (Step step : plan.steps()) {
      if (!standby) {
        prepare(step);
      } else if (!check(step)) {
        unprepared.add(step);
      }
    }
  }

  /** Creates what the checks found missing, and closes the checkpoint if that fails. */
  void completeAfterClaim(Checkpoint claimed) {
    try {
      for (; !unprepared.isEmpty(); unprepared.remove()) {
        prepare(unprepared.element());
      }
    } catch (RuntimeException | Error e) {
      claimed.close();
      throw e;
    }
  }

  private static boolean check(Step step) {
    try {
      return step.factory().check();
    } catch (Exception e) {
      throw cannotStart(step, e);
    }
  }

  private static void prepare(Step step) {
    try {
      step.factory().prepare();
    } catch (Exception e) {
      throw cannotStart(step, e);
    }
  }

  private static IllegalArgumentException cannotStart(Step step, Exception cause) {
    return new IllegalArgumentException(
        "\"%s\" cannot start. %s".formatted(step.path().label(), cause.getMessage()), cause);
  }
}

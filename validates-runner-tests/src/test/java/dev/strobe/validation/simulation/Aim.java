package dev.strobe.validation.simulation;

import dev.strobe.validation.simulation.PlannedFault.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/**
 * A fault that one run keeps trying for until it has occurred. Seeds take the aims in turn, so a
 * few hundred reach the steps that chance alone would miss.
 *
 * @param request what an owner must be asked first, or {@code NONE}
 */
record Aim(Kind request, PlannedFault fault) {
  private static final List<Aim> COMMON = common();

  private static final List<Aim> IN_SINKS =
      List.of(
          crashAt(Kind.NONE, "register"),
          crashAt(Kind.NONE, "ask the sink"),
          crashAt(Kind.NONE, "delivered"),
          new Aim(Kind.NONE, PlannedFault.at(Kind.PAUSE, "deliver")),
          new Aim(Kind.NONE, PlannedFault.at(Kind.PAUSE, "ask the sink")));

  static Aim of(long seed, Simulator.Job job) {
    Output output = job.shape().output();
    if (output == Output.PREPARED_SINK && seed % 3 == 0) {
      return crashAt(Kind.NONE, inTurn(PlannedFault.PREPARER_STEPS, seed));
    }
    return inTurn(output.isSink() && seed % 3 != 2 ? IN_SINKS : COMMON, seed);
  }

  private static <T> T inTurn(List<T> choices, long seed) {
    return choices.get(Math.floorMod(seed, choices.size()));
  }

  private static List<Aim> common() {
    List<Aim> aims = new ArrayList<>();
    for (String step : PlannedFault.COMMIT_STEPS) {
      // Runs with snapshots favour those steps anyway.
      if (!step.endsWith("snapshot")) {
        aims.add(crashAt(Kind.NONE, step));
      }
    }
    aims.add(crashAt(Kind.NONE, "create claim"));
    PlannedFault.LEASE_STEPS.forEach(step -> aims.add(crashAt(Kind.NONE, step)));
    for (String step : PlannedFault.LEAVING_STEPS) {
      aims.add(crashAt(step.endsWith("stop") ? Kind.STOP : Kind.HAND_OVER, step));
    }
    aims.add(new Aim(Kind.NONE, PlannedFault.at(Kind.PAUSE, "created commit")));
    // The first commit records the drain.
    aims.add(
        new Aim(Kind.DRAIN, new PlannedFault(Kind.CRASH, "create commit", 2, Integer.MAX_VALUE)));
    return List.copyOf(aims);
  }

  private static Aim crashAt(Kind request, String step) {
    return new Aim(request, PlannedFault.at(Kind.CRASH, step));
  }

  boolean isReached(Environment environment) {
    return request == Kind.DRAIN
        ? environment.roles.isDrained()
        : environment.faults.contains(fault.kind().label() + " at " + fault.step());
  }

  /** The fault to plan for an owner. */
  PlannedFault attempt(Random random) {
    return request == Kind.NONE
        ? new PlannedFault(
            fault.kind(),
            fault.step(),
            fault.step().endsWith("claim") ? 1 : random.nextInt(1, 3),
            1500)
        : new PlannedFault(request, "created commit", random.nextInt(1, 3), 1200);
  }
}

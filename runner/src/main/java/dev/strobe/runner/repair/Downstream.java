package dev.strobe.runner.repair;

import dev.strobe.execution.plan.Edge;
import dev.strobe.execution.plan.Plan;
import dev.strobe.execution.plan.Step;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** The steps that a step's elements can reach, other than as a side input. */
record Downstream(Plan plan, Set<Edge.End> steps) {
  static Downstream of(Plan plan, Step source) {
    Set<Edge.End> reached = new HashSet<>();
    // Stages and their steps are in order, upstream first.
    for (int stage = 0; stage < plan.stages().size(); stage++) {
      List<Step> steps = plan.stages().get(stage).steps();
      for (int step = 0; step < steps.size(); step++) {
        Edge.End here = new Edge.End(stage, step);
        if (steps.get(step).name().equals(source.name())
            || steps.get(step).inputs().stream()
                .anyMatch(input -> reached.contains(new Edge.End(here.stage(), input.step())))
            || plan.edges().stream()
                .anyMatch(
                    edge ->
                        edge.to().equals(here)
                            && edge.kind() != Edge.Kind.BROADCAST
                            && reached.contains(edge.from()))) {
          reached.add(here);
        }
      }
    }
    return new Downstream(plan, reached);
  }

  /** Includes the step that it starts from. */
  Set<String> names() {
    return steps.stream()
        .map(end -> plan.stages().get(end.stage()).steps().get(end.step()).name())
        .collect(Collectors.toSet());
  }

  /** Whether any of the steps also has input, or a side input, from elsewhere. */
  boolean hasOtherInput(Step source) {
    return plan.edges().stream()
        .anyMatch(
            edge ->
                steps.contains(edge.to())
                    && !steps.contains(edge.from())
                    && !plan.stages()
                        .get(edge.to().stage())
                        .steps()
                        .get(edge.to().step())
                        .name()
                        .equals(source.name()));
  }
}

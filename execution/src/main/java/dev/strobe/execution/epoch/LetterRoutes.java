package dev.strobe.execution.epoch;

import dev.strobe.execution.operator.Deadline;
import dev.strobe.execution.plan.Edge;
import dev.strobe.execution.plan.Plan;
import dev.strobe.execution.plan.Step;
import dev.strobe.execution.plan.StepName;
import dev.strobe.execution.task.StepProgress;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/** Finds where in a plan a dead letter enters, and until when the steps after it take it. */
final class LetterRoutes {
  private final Plan plan;
  private final JobRecord restored;
  private final Map<Edge.End, List<Step>> downstream = new HashMap<>();

  LetterRoutes(Plan plan, JobRecord restored) {
    this.plan = plan;
    this.restored = restored;
  }

  /** As with state, a step still matches if only its DoFn's class has another name. */
  Optional<Edge.End> entryOf(StepName name) {
    return only(step -> step.name().equals(name.toString()))
        .or(() -> only(step -> step.path().label().equals(name.label())));
  }

  Step stepAt(Edge.End end) {
    return plan.stages().get(end.stage()).steps().get(end.step());
  }

  /** Returns the deadline of each step after the entry, the earliest first. */
  List<Deadline> deadlines(Edge.End entry, long timestamp) {
    return downstream.computeIfAbsent(entry, this::findDownstream).stream()
        .map(step -> new Deadline(step.name(), step.factory().expiryOf(timestamp)))
        .sorted(Comparator.comparingLong(Deadline::watermark))
        .toList();
  }

  /**
   * Whether the deadline had passed when the attempt began. The entry cannot tell, since only steps
   * with state restore their watermarks. From then on, none overtakes the entry's own.
   */
  boolean wasMissed(Deadline deadline) {
    JobRecord.SavedStep saved = restored.steps().get(deadline.step());
    return saved != null
        && saved.progress().stream()
            .mapToLong(StepProgress::inputWatermark)
            .anyMatch(watermark -> watermark > deadline.watermark());
  }

  private Optional<Edge.End> only(Predicate<Step> wanted) {
    List<Edge.End> found = new ArrayList<>();
    for (int stage = 0; stage < plan.stages().size(); stage++) {
      for (int step = 0; step < plan.stages().get(stage).steps().size(); step++) {
        found.add(new Edge.End(stage, step));
      }
    }
    found.removeIf(end -> !wanted.test(stepAt(end)));
    return found.size() == 1 ? Optional.of(found.get(0)) : Optional.empty();
  }

  private List<Step> findDownstream(Edge.End entry) {
    List<Edge.End> found = new ArrayList<>(List.of(entry));
    for (int i = 0; i < found.size(); i++) {
      consumersOf(found.get(i)).stream().filter(end -> !found.contains(end)).forEach(found::add);
    }
    return found.stream().skip(1).map(this::stepAt).toList();
  }

  private List<Edge.End> consumersOf(Edge.End producer) {
    List<Edge.End> consumers = new ArrayList<>();
    List<Step> steps = plan.stages().get(producer.stage()).steps();
    for (int step = 0; step < steps.size(); step++) {
      if (steps.get(step).inputs().stream().anyMatch(input -> input.step() == producer.step())) {
        consumers.add(new Edge.End(producer.stage(), step));
      }
    }
    plan.edges().stream()
        .filter(edge -> edge.from().equals(producer) && edge.kind() != Edge.Kind.BROADCAST)
        .forEach(edge -> consumers.add(edge.to()));
    return consumers;
  }
}

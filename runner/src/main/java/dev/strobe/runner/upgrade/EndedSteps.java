package dev.strobe.runner.upgrade;

import dev.strobe.execution.plan.Edge;
import dev.strobe.execution.plan.Plan;
import dev.strobe.execution.plan.Stage;
import dev.strobe.execution.plan.Step;
import dev.strobe.operators.layout.Layout;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Finds new steps that meet one which has ended, such as a side input of a file that has been read.
 * No record would ever pass between them.
 */
final class EndedSteps {
  /** One of the two is new, and the other has ended. */
  record Gap(String feeder, String fed) {}

  private final Map<String, List<String>> feeders = new HashMap<>();
  private final Map<String, Layout> layouts;
  private final Set<String> kept;
  private final Set<String> ended;

  /** Takes the new plan's names, and the layouts of its steps that have state. */
  EndedSteps(Plan plan, Map<String, Layout> layouts, Set<String> kept, Set<String> ended) {
    this.layouts = layouts;
    this.kept = kept;
    this.ended = ended;
    for (Stage stage : plan.stages()) {
      for (Step step : stage.steps()) {
        step.inputs().forEach(input -> link(stage.steps().get(input.step()).name(), step.name()));
      }
    }
    plan.edges().stream()
        .filter(edge -> edge.kind() != Edge.Kind.BROADCAST)
        .forEach(edge -> link(nameAt(edge.from(), plan), nameAt(edge.to(), plan)));
  }

  /** New steps that would get nothing from a feeder. */
  List<Gap> unfed() {
    return gaps(step -> !kept.contains(step), ended::contains);
  }

  /** Steps that would drop all that a new feeder emits. */
  List<Gap> closed() {
    return gaps(ended::contains, feeder -> !kept.contains(feeder));
  }

  private List<Gap> gaps(Predicate<String> fed, Predicate<String> feeder) {
    return layouts.keySet().stream()
        .filter(step -> keepsResults(step) && fed.test(step))
        .flatMap(
            step ->
                nearestFeedersOf(step).stream()
                    .filter(feeder)
                    .limit(1)
                    .map(found -> new Gap(found, step)))
        .toList();
  }

  private List<String> nearestFeedersOf(String step) {
    Set<String> seen = new LinkedHashSet<>();
    Deque<String> open = new ArrayDeque<>(List.of(step));
    while (!open.isEmpty()) {
      for (String feeder : feeders.getOrDefault(open.remove(), List.of())) {
        if (seen.add(feeder) && !keepsResults(feeder)) {
          open.add(feeder);
        }
      }
    }
    return seen.stream().filter(this::keepsResults).toList();
  }

  /** Elements that only wait pass on whenever they come. */
  private boolean keepsResults(String step) {
    Layout layout = layouts.get(step);
    return layout != null && layout.kind() != Layout.Kind.WAITING;
  }

  private void link(String feeder, String fed) {
    feeders.computeIfAbsent(fed, unused -> new ArrayList<>()).add(feeder);
  }

  private static String nameAt(Edge.End end, Plan plan) {
    return plan.stages().get(end.stage()).steps().get(end.step()).name();
  }
}

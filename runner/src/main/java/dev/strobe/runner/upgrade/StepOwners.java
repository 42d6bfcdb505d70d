package dev.strobe.runner.upgrade;

import dev.strobe.execution.plan.StepName;
import dev.strobe.operators.beam.ScioInternals;
import dev.strobe.operators.layout.Layout;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;

/** Finds, by their names, the steps of a new job that may own a stored step's state. */
final class StepOwners {
  private final SavedJob saved;
  private final NewJob newJob;
  private final Map<String, Layout> layouts;

  /** The entries of the mapping that the commit has not applied yet. */
  private final Map<String, String> renames;

  private final MovedCalls calls;

  StepOwners(SavedJob saved, NewJob newJob, Map<String, Layout> layouts) {
    this.saved = saved;
    this.newJob = newJob;
    this.layouts = layouts;
    this.renames = new HashMap<>(newJob.plan().renames());
    renames.entrySet().removeAll(saved.record().renames().entrySet());
    this.calls = findMovedCalls();
  }

  /** The old names that the mapping gives for the first time. */
  SortedSet<String> newlyMapped() {
    return new TreeSet<>(renames.keySet());
  }

  /** A stored step's name after the mapping. Empty if that drops the step. */
  String renamed(String step) {
    return renamed(step, saved.pathOf(step));
  }

  /** The same for a step that may have no state, such as a dead letter's. */
  String renamed(StepName step) {
    return renamed(step.toString(), step);
  }

  /** Applies the entry with the longest matching old name. */
  private String renamed(String step, StepName path) {
    return renames.entrySet().stream()
        .filter(entry -> path.isPartOf(entry.getKey()))
        .max(Comparator.comparingInt(entry -> entry.getKey().length()))
        .flatMap(
            entry ->
                entry.getValue().isEmpty()
                    ? Optional.of("")
                    : path.renamed(entry.getKey(), entry.getValue()))
        .orElse(step);
  }

  /** The new steps that may own the stored one. */
  List<String> of(String step) {
    String name = renamed(step);
    return name.isEmpty()
        ? List.of()
        : calls.candidatesFor(step).orElseGet(() -> named(step, name));
  }

  /** Whether the step has candidates, of which none is known to be its owner. */
  boolean isUndecided(String step) {
    return calls.isUndecided(step);
  }

  private List<String> named(String step, String name) {
    List<String> owners = SavedJob.matching(name, layouts.keySet());
    boolean isFormatOne = saved.step(step).path().segments().isEmpty();
    if (owners.isEmpty() && isFormatOne) {
      owners = FormatOneNames.sqlStepsLike(name, layouts.keySet());
    }
    if (!owners.isEmpty() || !saved.layoutOf(step).awaitsFirstJob()) {
      return owners;
    }
    // State that StateIO wrote is named only after the enclosing transform.
    return layouts.entrySet().stream()
        .filter(other -> other.getValue().hasRows() && newJob.pathOf(other.getKey()).isPartOf(name))
        .map(Map.Entry::getKey)
        .toList();
  }

  /** A position that the user has mapped is taken at its word. */
  private MovedCalls findMovedCalls() {
    Map<String, String> names = new HashMap<>();
    Set<String> taken = new HashSet<>();
    for (String step : saved.layouts().keySet()) {
      String name = renamed(step);
      boolean isMapped =
          renames.keySet().stream()
              .flatMap(old -> saved.pathOf(step).renamed(old, "").stream())
              .anyMatch(rest -> ScioInternals.withoutPositions(rest).equals(rest));
      if (isMapped) {
        taken.addAll(SavedJob.matching(name, layouts.keySet()));
      } else {
        names.put(step, name);
      }
    }
    return new MovedCalls(saved, names, newJob, taken);
  }
}

package dev.strobe.flink.plan;

import static java.util.stream.Collectors.joining;
import static org.apache.beam.sdk.util.construction.PTransformTranslation.WRITE_FILES_TRANSFORM_URN;

import dev.strobe.execution.plan.Step;
import dev.strobe.execution.plan.StepName;
import dev.strobe.flink.format.SavedOperator;
import dev.strobe.flink.format.StateInfo;
import dev.strobe.operators.beam.BeamNames;
import dev.strobe.operators.layout.Layout;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.beam.model.pipeline.v1.RunnerApi;

/**
 * Reviews a plan that all mappers have seen. It refuses state that would be lost unless the user
 * has given it up, and reports steps that get none.
 */
public final class Orphans {
  /** The states in which Flink's runner keeps a source's position or a splittable DoFn's work. */
  private static final Set<String> POSITIONS =
      Set.of("SourceReaderState", "_default_", "restriction");

  private final ImportPlan plan;
  private final OperatorFinder finder;
  private final boolean allowsNonRestoredState;
  private final List<Step> startingEmpty;
  private final List<String> skipped = new ArrayList<>();
  private final List<String> droppedPositions = new ArrayList<>();
  private boolean hasUnnamedOrphans;

  private Orphans(ImportPlan plan, boolean allowsNonRestoredState) {
    this.plan = plan;
    this.finder = plan.finder();
    this.allowsNonRestoredState = allowsNonRestoredState;
    this.startingEmpty = plan.statefulSteps().stream().filter(this::startsEmpty).toList();
  }

  public static void review(ImportPlan plan, boolean allowsNonRestoredState) {
    new Orphans(plan, allowsNonRestoredState).review();
  }

  private void review() {
    plan.job().droppable().forEach(finder::guessNamesInside);
    refuseSharedState();
    plan.savepoint().operators().stream()
        .filter(operator -> !plan.isRefused(operator))
        .forEach(this::reviewOperator);
    if (!skipped.isEmpty()) {
      plan.note(
          "--allowNonRestoredState skips state that has no owner in this pipeline: %s."
              .formatted(String.join(", ", skipped)));
    }
    startingEmpty.forEach(this::reportEmptyStart);
    if (hasUnnamedOrphans) {
      plan.note(
          "Flink 1.x stores only a hash of a transform's full name. In place of an operator's id, you may give that name as Flink's web UI shows it, such as Count/ParMultiDo(CountFn).");
    }
    plan.job().plan().renames().keySet().stream()
        .filter(
            name ->
                plan.savepoint().operators().stream()
                    .noneMatch(operator -> finder.isNamedBy(operator, name)))
        .forEach(
            name ->
                plan.note(
                    "The mapping of \"%s\" does nothing, since no operator is known by that name."
                        .formatted(name)));
  }

  private boolean startsEmpty(Step step) {
    String transform = ImportPlan.transformOf(step);
    // Flink gathers nothing for a singleton, and a new view is checked by itself.
    return !plan.isRefused(step)
        && step.path().segments().get(0).kind() != StepName.Kind.VIEW
        && plan.moves().stream()
            .noneMatch(move -> ImportPlan.transformOf(move.to()).equals(transform))
        && (isSource(step) || finder.find(transform).isEmpty())
        && !isInMovedWrite(step);
  }

  /** Flink's runner expands some file writes otherwise, so their steps need have no operators. */
  private boolean isInMovedWrite(Step step) {
    return plan.pipeline().getComponents().getTransformsMap().values().stream()
        .filter(transform -> transform.getSpec().getUrn().equals(WRITE_FILES_TRANSFORM_URN))
        .map(RunnerApi.PTransform::getUniqueName)
        .filter(step.path()::isPartOf)
        .anyMatch(
            write -> plan.moves().stream().anyMatch(move -> move.to().path().isPartOf(write)));
  }

  /** A side input's state goes from its consumer to its view, so views do not count. */
  private void refuseSharedState() {
    Map<List<Object>, Step> takers = new HashMap<>();
    for (Move move : plan.moves()) {
      if (plan.layoutOf(move.to()).kind() == Layout.Kind.VIEW) {
        continue;
      }
      move.states().stream()
          .map(state -> takers.computeIfAbsent(List.of(move.from().id(), state), key -> move.to()))
          .filter(other -> !ImportPlan.transformOf(other).equals(ImportPlan.transformOf(move.to())))
          .findFirst()
          .ifPresent(
              other ->
                  plan.refuse(
                      "%s would go to both \"%s\" and \"%s\". Map it to one of them with --transformNameMapping."
                          .formatted(
                              finder.describe(move.from()),
                              other.path().label(),
                              move.to().path().label())));
    }
  }

  private void reviewOperator(SavedOperator operator) {
    Set<String> handled = new HashSet<>(plan.ignoredStatesOf(operator));
    List<Move> moves = plan.moves().stream().filter(move -> move.from().equals(operator)).toList();
    moves.forEach(move -> handled.addAll(move.states()));
    Optional<String> owner =
        Stream.concat(
                moves.stream().map(move -> ImportPlan.transformOf(move.to())),
                finder.ownersOf(operator).stream().map(OperatorFinder::withoutPrefix))
            .findFirst();
    if (owner.isPresent()) {
      reviewOwned(operator, BeamNames.ofTransform(owner.get()), handled, moves.isEmpty());
    } else {
      reviewUnowned(operator, handled);
    }
  }

  /** Flink's {@code --allowNonRestoredState} does not cover an operator that the job still has. */
  private void reviewOwned(
      SavedOperator operator, StepName owner, Set<String> handled, boolean movesNothing) {
    Set<String> dropped = new HashSet<>();
    for (StateInfo state : statesOf(operator)) {
      String id = state.name();
      if (!handled.contains(id)
          && (plan.job().mayDrop(owner, id)
              || isDroppable(operator, ":" + id)
              || (movesNothing && (plan.job().mayDrop(owner) || isDroppable(operator, ""))))) {
        dropped.add(id);
      }
    }
    StateSample given = new StateSample(operator, dropped::contains);
    if (!given.names().isEmpty()) {
      plan.note("\"%s\" has state dropped (%s).".formatted(owner.label(), given));
      noteIfPosition(operator, given);
    }
    StateSample left =
        new StateSample(operator, id -> !handled.contains(id) && !dropped.contains(id));
    if (!left.names().isEmpty()) {
      plan.refuse(
          "\"%s\" has state that its new code does not take (%s). Give it back its old form, or add --dropState='%s'"
              .formatted(
                  owner.label(),
                  left,
                  movesNothing
                      ? nameToGive(operator)
                      : left.names().stream()
                          .map(id -> nameToGive(operator) + ":" + id)
                          .collect(joining(","))));
    }
  }

  private void reviewUnowned(SavedOperator operator, Set<String> handled) {
    StateSample left =
        new StateSample(operator, id -> !handled.contains(id) && !isDroppable(operator, ":" + id));
    if (left.names().isEmpty()) {
      return;
    }
    String subject = finder.describe(operator);
    Optional<String> mapped = finder.mappedNameOf(operator);
    if (mapped.filter(String::isEmpty).isPresent() || isDroppable(operator, "")) {
      plan.note("%s has its state dropped (%s).".formatted(subject, left));
      noteIfPosition(operator, left);
    } else if (mapped.isPresent()) {
      plan.refuse(
          "%s is mapped to \"%s\", which is not one transform with state in this pipeline. Correct --transformNameMapping, with a name that strobe explain prints."
              .formatted(subject, BeamNames.shortened(mapped.get())));
    } else if (allowsNonRestoredState) {
      skipped.add("%s (%s)".formatted(subject, left));
      noteIfPosition(operator, left);
    } else {
      hasUnnamedOrphans |= finder.oldNameOf(operator).isEmpty();
      plan.refuse(
          "%s has state (%s), but no owner in this pipeline. Give its new name with --transformNameMapping='{\"%s\":\"NAME\"}', or add --dropState='%3$s'"
              .formatted(subject, left, nameToGive(operator)));
    }
  }

  private void noteIfPosition(SavedOperator operator, StateSample dropped) {
    if (dropped.names().stream().anyMatch(POSITIONS::contains)) {
      droppedPositions.add(finder.describe(operator));
    }
  }

  private void reportEmptyStart(Step step) {
    boolean reads = isSource(step) || plan.layoutOf(step).kind() == Layout.Kind.RESIDUALS;
    if (reads && !droppedPositions.isEmpty()) {
      plan.note(
          step,
          "it starts afresh, while the position of %s is dropped. If that is the same source, input will be read again or skipped: map its old name to this one with --transformNameMapping."
              .formatted(String.join(" and ", droppedPositions)));
    } else {
      plan.note(
          step,
          reads
              ? "it has no position in the savepoint, and starts afresh."
              : "it has no operator in the savepoint, and starts without state.");
    }
  }

  private boolean isSource(Step step) {
    return plan.layoutOf(step).kind() == Layout.Kind.SOURCE;
  }

  /** Whether an entry of {@code --dropState} names the operator, and then has the suffix. */
  private boolean isDroppable(SavedOperator operator, String suffix) {
    return plan.job().droppable().stream()
        .filter(entry -> entry.endsWith(suffix))
        .anyMatch(
            entry ->
                finder.isNamedBy(operator, entry.substring(0, entry.length() - suffix.length())));
  }

  /** The old name, unless it cannot stand in a list or in JSON on a command line. */
  private String nameToGive(SavedOperator operator) {
    return finder
        .oldNameOf(operator)
        .map(name -> BeamNames.shortened(OperatorFinder.withoutPrefix(name)))
        .filter(name -> name.matches("[^,'\"\\\\]+"))
        .orElse(operator.id().toString());
  }

  private static List<StateInfo> statesOf(SavedOperator operator) {
    return Stream.concat(operator.keyedStates().stream(), operator.operatorStates().stream())
        .toList();
  }
}

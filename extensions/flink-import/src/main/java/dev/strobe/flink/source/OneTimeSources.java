package dev.strobe.flink.source;

import dev.strobe.execution.plan.Step;
import dev.strobe.flink.format.OperatorId;
import dev.strobe.flink.format.SavedOperator;
import dev.strobe.flink.plan.ImportPlan;
import dev.strobe.flink.plan.Move;
import dev.strobe.operators.splittable.SplittableSpec;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Tells an Impulse that has fired from a new one, and a renamed bounded read from a new one. Flink
 * gives an Impulse no uid, and a read that has ended has no state that would be missed. So the
 * transforms after them must decide.
 */
final class OneTimeSources {
  private static final String FIRED = "impulse-emitted";

  private final ImportPlan plan;
  private final Consumers consumers;

  /** The source operators whose positions go to a splittable DoFn, by that DoFn's name. */
  private final Map<String, SavedOperator> replaced = new HashMap<>();

  /** Flink's operators for an Impulse, unless they have finished. */
  private final List<SavedOperator> impulses;

  OneTimeSources(ImportPlan plan) throws IOException {
    this.plan = plan;
    this.consumers = new Consumers(plan.pipeline());
    for (Move move : plan.moves()) {
      if (move instanceof Move.Stored
          && move.to().factory() instanceof SplittableSpec
          && SavedRead.isPosition(move)) {
        replaced.put(ImportPlan.transformOf(move.to()), move.from());
      }
    }
    this.impulses =
        plan.savepoint().operators().stream()
            .filter(each -> SavedRead.declares(each, FIRED))
            .toList();
  }

  /** Maps the steps that have no operator of their own in the savepoint. */
  void map(List<Step> newImpulses, List<Step> boundedReads) throws IOException {
    impulses.forEach(each -> plan.ignore(each, Set.of(FIRED)));
    boolean allFired =
        impulses.stream().noneMatch(each -> SavedRead.itemsOf(each, FIRED).isEmpty());
    List<Step> unknown = new ArrayList<>();
    int spare = impulses.size() - hiddenImpulses();
    for (Step step : newImpulses) {
      Optional<SavedOperator> witness = isReset(step) ? Optional.empty() : witnessOf(step);
      if (witness.isEmpty()) {
        unknown.add(step);
        continue;
      }
      if (!allFired) {
        plan.refuse(
            step, "the savepoint was taken before every Impulse had fired. Take a later one.");
      }
      plan.add(new Move.Splits(witness.get(), Set.of(), step, List.of()));
      spare -= witness.get().hasFinished() || !hasImpulseOnFlink(step) ? 0 : 1;
    }
    spare -= (int) unknown.stream().filter(this::isReset).count();
    for (Step step : unknown) {
      refuseIfRenamed(step, spare > 0);
    }
    long spareReads = ignoreEndedReads() - boundedReads.stream().filter(this::isReset).count();
    for (Step step : boundedReads) {
      refuseIfRenamed(step, spareReads > 0);
    }
  }

  /** Counts the reads that began with an Impulse on Flink, and are a source's in this job. */
  private int hiddenImpulses() {
    return (int)
        plan.moves().stream()
            .filter(move -> move instanceof Move.Splits || replaced.containsValue(move.from()))
            .filter(
                move ->
                    move.states().equals(SavedRestrictions.STATES) && !move.from().hasFinished())
            .count();
  }

  /** An operator which shows that the Impulse was in Flink's job. */
  private Optional<SavedOperator> witnessOf(Step impulse) throws IOException {
    String name = ImportPlan.transformOf(impulse);
    // Beam renames the steps within its own transforms now and then.
    String within = impulse.path().outermost() + "/";
    return Stream.concat(
            consumers.directlyAfter(name).stream(),
            consumers.fedOnlyBy(name).stream().filter(each -> each.startsWith(within)))
        .flatMap(each -> operatorOf(each).stream())
        .findFirst();
  }

  private boolean hasImpulseOnFlink(Step impulse) throws IOException {
    return consumers.fedOnlyBy(ImportPlan.transformOf(impulse)).stream()
        .noneMatch(replaced::containsKey);
  }

  private Optional<SavedOperator> operatorOf(String transform) {
    return plan.operator(transform)
        .or(() -> plan.operator(SavedRestrictions.uidOf(transform)))
        .or(() -> Optional.ofNullable(replaced.get(transform)));
  }

  /** Returns how many bounded reads have ended on Flink and are not in this job. */
  private long ignoreEndedReads() throws IOException {
    Set<OperatorId> moved =
        plan.moves().stream().map(move -> move.from().id()).collect(Collectors.toSet());
    long count = 0;
    for (SavedOperator operator : plan.savepoint().operators()) {
      if (SavedRead.declares(operator, SavedRead.READERS)
          && !moved.contains(operator.id())
          && plan.ignoredStatesOf(operator).isEmpty()) {
        SavedRead read = SavedRead.ofSource(operator);
        if (read.splits().isEmpty()) {
          plan.ignore(operator, read.states());
          count++;
        }
      }
    }
    return count;
  }

  private void refuseIfRenamed(Step step, boolean hasSpare) throws IOException {
    if (!isReset(step)
        && (hasSpare
            || consumers.fedOnlyBy(ImportPlan.transformOf(step)).stream()
                .anyMatch(each -> operatorOf(each).isPresent()))) {
      plan.refuse(
          step,
          ("it is not in the savepoint, but may have run on Flink under another name, and would then repeat its records."
                  + " Map its old name to its new one with --transformNameMapping, or %s.")
              .formatted(Mends.startAnew(step)));
    }
  }

  private boolean isReset(Step step) {
    return plan.job().droppable().stream().anyMatch(step.path()::isPartOf)
        || plan.job().plan().renames().entrySet().stream()
            .anyMatch(
                rename -> rename.getValue().isEmpty() && step.path().isPartOf(rename.getKey()));
  }
}

package dev.strobe.flink.grouping;

import dev.strobe.execution.plan.Step;
import dev.strobe.flink.format.SavedKeyGroup;
import dev.strobe.flink.format.SavedOperator;
import dev.strobe.flink.format.StateInfo;
import dev.strobe.flink.plan.ImportPlan;
import dev.strobe.flink.plan.Move;
import dev.strobe.operators.beam.BeamNames;
import dev.strobe.operators.grouping.GroupingSpec;
import dev.strobe.operators.grouping.GroupingWriter;
import dev.strobe.operators.grouping.WindowState;
import dev.strobe.operators.view.SideInputGate;
import java.util.Iterator;
import java.util.List;
import java.util.Set;

/**
 * Handles combines with side inputs in windows that do not merge. Flink runs each as one operator
 * that has no uid and keeps accumulators. Here it is a GroupByKey and a DoFn, which need the
 * values.
 */
final class SideInputCombines {
  private static final String GROUPING = "/GroupByKey";
  private static final String COMBINING = "/Combine.GroupedValues";

  private SideInputCombines() {}

  /** Whether the GroupByKey is the first part of such a combine. */
  static boolean startsWith(ImportPlan plan, Step grouping) {
    String name = ImportPlan.transformOf(grouping);
    return name.endsWith(GROUPING)
        && plan.job().plan().steps().stream()
            .filter(step -> step.factory() instanceof SideInputGate.Factory)
            .anyMatch(step -> step.path().isPartOf(combineOf(grouping) + COMBINING));
  }

  static void map(ImportPlan plan, List<Step> groupings) {
    if (groupings.isEmpty()) {
      return;
    }
    List<SavedOperator> operators =
        plan.savepoint().operators().stream()
            .filter(each -> isCombine(plan, each) && hasAny(each, SavedWindows.STATES))
            .toList();
    if (operators.isEmpty()) {
      return;
    }
    Step first = groupings.get(0);
    if (groupings.size() == 1
        && operators.size() == 1
        && !plan.job().mayDrop(first.path())
        && !hasAny(operators.get(0), Set.of(WindowState.BUFFER))) {
      GroupingSpec<?, ?> spec = GroupingWriter.specOf(first.factory()).orElseThrow();
      GroupingConverter.addMove(
          plan, operators.get(0), first, spec.windowing().getMode(), saved -> action -> {});
      return;
    }
    // Nothing tells which operator is whose, so each combine has to give up its windows.
    operators.forEach(each -> plan.ignore(each, SavedWindows.STATES));
    for (Step step : groupings) {
      if (plan.job().mayDrop(step.path())) {
        plan.note(step, "its open windows are dropped.");
      } else {
        plan.refuse(
            step,
            ("a combine with side inputs keeps its values on Strobe, but Flink has saved only their"
                    + " accumulators. Stop the job with flink stop --drain, which fires the open"
                    + " windows, or give them up with --dropState='%s'")
                .formatted(BeamNames.shortened(combineOf(step))));
      }
    }
  }

  private static String combineOf(Step grouping) {
    String name = ImportPlan.transformOf(grouping);
    return name.substring(0, name.length() - GROUPING.length());
  }

  private static boolean isCombine(ImportPlan plan, SavedOperator operator) {
    return operator.uid().isEmpty()
        && operator.keyedStates().stream()
            .anyMatch(
                each ->
                    each.name().equals(WindowState.BUFFER) && each.kind() == StateInfo.Kind.VALUE)
        && operator.operatorStates().stream().anyMatch(each -> each.name().startsWith("side-input"))
        && plan.moves().stream()
            .noneMatch(move -> move instanceof Move.Keyed && move.from().equals(operator));
  }

  private static boolean hasAny(SavedOperator operator, Set<String> states) {
    boolean[] found = {false};
    for (Iterator<SavedKeyGroup> groups = operator.keyGroups().iterator();
        groups.hasNext() && !found[0]; ) {
      groups.next().read(state -> states.contains(state.name()), entry -> found[0] = true);
    }
    return found[0];
  }
}

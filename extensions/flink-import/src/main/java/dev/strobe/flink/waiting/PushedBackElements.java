package dev.strobe.flink.waiting;

import dev.strobe.execution.plan.Step;
import dev.strobe.execution.plan.StepName;
import dev.strobe.flink.beam.SavedCoders;
import dev.strobe.flink.beam.SavedElements;
import dev.strobe.flink.beam.SavedValues;
import dev.strobe.flink.format.SavedOperator;
import dev.strobe.flink.plan.ImportPlan;
import dev.strobe.flink.plan.StateMapper;
import dev.strobe.operators.element.ElementType;
import dev.strobe.operators.view.SideInputGate;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.beam.sdk.transforms.windowing.WindowFn;

/** Moves the elements that wait for a side input into the gate before their DoFn. */
public final class PushedBackElements implements StateMapper {
  private static final String STATE = "pushed-back-elements";

  @Override
  public void map(ImportPlan plan) {
    for (Step step : plan.job().plan().steps()) {
      if (step.factory() instanceof SideInputGate.Factory<?> gate) {
        plan.operator(uidOf(step)).ifPresent(operator -> map(plan, operator, step, gate));
      }
    }
  }

  /**
   * Reads elements of an operator's input. Each operator declares this state, so its coder shows
   * whether the input has changed, also for states whose own coder is one of the runner's.
   */
  static <T> SavedElements<T> inputOf(
      ImportPlan plan, Optional<SavedOperator> operator, Step step, ElementType<T> type) {
    WindowFn<?, ?> windowFn = type.windowing().getWindowFn();
    return operator.stream()
        .flatMap(each -> Stream.concat(each.keyedStates().stream(), each.operatorStates().stream()))
        .filter(state -> state.name().equals(STATE))
        .findAny()
        .map(
            state ->
                new SavedCoders(plan, step)
                    .elements("elements", state.values(), type.coder(), windowFn))
        .orElseGet(
            () ->
                new SavedElements<>(
                    SavedValues.unchanged(step.path().label(), type.coder()), windowFn));
  }

  /** The input of a splittable DoFn waits at the first step of its expansion. */
  private static String uidOf(Step gate) {
    String transform = ImportPlan.transformOf(gate);
    return gate.path().segments().contains(new StepName.Segment(StepName.Kind.ROLE, "split"))
        ? transform + "/Pair with initial restriction/ParMultiDo(PairWithRestriction)"
        : transform;
  }

  private static <T> void map(
      ImportPlan plan, SavedOperator operator, Step step, SideInputGate.Factory<T> gate) {
    ElementType<T> type = gate.type();
    new ElementLists<>(step, type, gate.keyed())
        .move(
            plan,
            operator,
            STATE,
            state -> {
              SavedElements<T> elements = inputOf(plan, Optional.of(operator), step, type);
              return (in, writer) -> writer.addByWindow(elements.decodeNext(in));
            });
  }
}

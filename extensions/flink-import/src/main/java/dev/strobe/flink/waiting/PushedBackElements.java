package dev.strobe.flink.waiting;

import dev.strobe.execution.plan.Step;
import dev.strobe.execution.plan.StepName;
import dev.strobe.flink.beam.SavedCoders;
import dev.strobe.flink.beam.SavedElements;
import dev.strobe.flink.beam.SavedValues;
import dev.strobe.flink.format.SavedOperator;
import dev.strobe.flink.plan.ImportPlan;
import dev.strobe.flink.plan.StateMapper;
import dev.strobe.operators.element.Element;
import dev.strobe.operators.element.ElementType;
import dev.strobe.operators.pardo.InFlightOutput;
import dev.strobe.operators.view.SideInputGate;
import dev.strobe.translation.primitives.InFlightSteps;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.coders.KvCoder;
import org.apache.beam.sdk.transforms.windowing.WindowFn;
import org.apache.beam.sdk.values.KV;
import org.jspecify.annotations.Nullable;

/** Moves the elements that wait for a side input into the gate before their DoFn. */
public final class PushedBackElements implements StateMapper {
  private static final String STATE = "pushed-back-elements";

  @Override
  public void map(ImportPlan plan) {
    // Every operator declares the state, and a search for its entries would take a whole pass.
    plan.savepoint().operators().stream()
        .filter(operator -> !OperatorStates.hasSideInputs(operator))
        .forEach(operator -> plan.ignore(operator, Set.of(STATE)));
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

  /** Whether the operator's input had this coder. */
  public static boolean hasInput(SavedOperator operator, Coder<?> coder) {
    return operator.keyedStates().stream()
        .anyMatch(state -> state.name().equals(STATE) && SavedCoders.isSame(state.values(), coder));
  }

  /**
   * Moves the elements that wait in a combine, as output of the step that tags its input. Each is
   * an element that holds its key, and then one that holds its value.
   */
  @SuppressWarnings("unchecked") // That step's output has this type.
  public static <K, V, AccumT> void mapOfCombine(
      ImportPlan plan, SavedOperator operator, Step tagging, KvCoder<K, V> input) {
    Step to = InFlightSteps.after(tagging, 0);
    var type =
        ((InFlightOutput.Factory<KV<K, KV<@Nullable V, @Nullable AccumT>>>) to.factory()).type();
    WindowFn<?, ?> windowFn = type.windowing().getWindowFn();
    SavedCoders coders = new SavedCoders(plan, tagging);
    new ElementLists<>(to, type, false)
        .move(
            plan,
            operator,
            STATE,
            state -> {
              var keys = new SavedElements<>(coders.keys(operator, input.getKeyCoder()), windowFn);
              var values = coders.keyedElements(state.values(), input.getValueCoder(), windowFn);
              return (in, writer) -> {
                K key = keys.decodeNext(in).getValue();
                Element<V> element = values.decodeNext(in);
                writer.addInTurn(0, element.withValue(KV.of(key, KV.of(element.getValue(), null))));
              };
            });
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

package dev.strobe.flink.waiting;

import dev.strobe.execution.plan.Step;
import dev.strobe.flink.format.SavedKeyGroup;
import dev.strobe.flink.format.SavedOperator;
import dev.strobe.flink.format.StateInfo;
import dev.strobe.flink.plan.ImportPlan;
import dev.strobe.flink.plan.Move;
import dev.strobe.flink.plan.StateMapper;
import dev.strobe.operators.element.ElementType;
import dev.strobe.operators.pardo.StableInputGate;
import dev.strobe.translation.primitives.InFlightSteps;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.ToIntFunction;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Moves the calls that wait for a checkpoint before a DoFn that requires stable input: elements
 * into its gate, and timers back into its state. It runs after the mapper of that state.
 */
public final class StableInput implements StateMapper {
  private static final String CHECKPOINTS = "notYetAcknowledgedSnapshots";
  private static final Pattern BUFFER = Pattern.compile(StableBuffer.PREFIX + "\\d{1,5}");

  @Override
  public void map(ImportPlan plan) {
    for (Step step : plan.job().plan().steps()) {
      InFlightSteps.doFnOf(step)
          .flatMap(spec -> plan.operatorOf(step))
          .ifPresent(operator -> plan.ignore(operator, Set.of(CHECKPOINTS)));
      if (step.factory() instanceof StableInputGate.Factory<?> gate) {
        plan.operatorOf(step).ifPresent(operator -> map(plan, operator, step, gate.type()));
      }
    }
  }

  private static <T> void map(
      ImportPlan plan, SavedOperator operator, Step gate, ElementType<T> type) {
    List<String> buffers = oldestFirst(operator);
    if (buffers.isEmpty()) {
      return;
    }
    StableBuffer<T> reader =
        new StableBuffer<>(
            gate, type, PushedBackElements.inputOf(plan, Optional.of(operator), gate, type));
    for (String buffer : buffers) {
      int rank = buffers.indexOf(buffer);
      new ElementLists<>(gate, type, false)
          .move(
              plan,
              operator,
              buffer,
              state ->
                  (in, writer) ->
                      reader.readNext(in, element -> writer.addInTurn(rank, element), timer -> {}));
    }
    plan.moves()
        .replaceAll(
            move ->
                move instanceof Move.Keyed keyed
                        && keyed.from().id().equals(operator.id())
                        && keyed.states().contains(SavedKeyGroup.PENDING_TIMERS)
                    ? FiredTimers.addedTo(keyed, buffers, reader)
                    : move);
  }

  /** The buffers are filled in turn, so the oldest follows that of the last checkpoint. */
  private static List<String> oldestFirst(SavedOperator operator) {
    int newest = newestBuffer(operator);
    ToIntFunction<String> number =
        name -> Integer.parseInt(name.substring(StableBuffer.PREFIX.length()));
    return Stream.concat(operator.keyedStates().stream(), operator.operatorStates().stream())
        .map(StateInfo::name)
        .filter(BUFFER.asMatchPredicate())
        .sorted(
            Comparator.comparing((String name) -> number.applyAsInt(name) <= newest)
                .thenComparingInt(number))
        .toList();
  }

  /** Kryo writes fields in the order of their names, so an item ends with its buffer's number. */
  private static int newestBuffer(SavedOperator operator) {
    int[] newest = {0};
    if (OperatorStates.filled(operator, CHECKPOINTS).isPresent()) {
      operator.readItems(CHECKPOINTS, item -> newest[0] = lastZigZagByte(item.bytes()));
    }
    return newest[0];
  }

  private static int lastZigZagByte(byte[] bytes) {
    return bytes.length == 0 ? 0 : bytes[bytes.length - 1] >> 1;
  }
}

package dev.strobe.flink.waiting;

import dev.strobe.execution.plan.Step;
import dev.strobe.flink.beam.SavedElements;
import dev.strobe.flink.beam.SavedValues;
import dev.strobe.flink.format.SavedOperator;
import dev.strobe.flink.plan.ImportPlan;
import dev.strobe.flink.plan.Move;
import dev.strobe.flink.plan.StateMapper;
import dev.strobe.operators.element.ByteSource;
import dev.strobe.operators.element.Element;
import dev.strobe.operators.element.ElementType;
import dev.strobe.operators.pardo.DoFnSpec;
import dev.strobe.operators.pardo.InFlightOutput;
import dev.strobe.operators.pardo.ParDoOperator;
import dev.strobe.operators.stored.WaitingWriter;
import dev.strobe.translation.primitives.InFlightSteps;
import java.util.Arrays;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import org.apache.beam.sdk.coders.VarIntCoder;

/**
 * Moves what a DoFn emitted while a savepoint finished its bundle. The barrier had left by then, so
 * Flink's runner kept those elements, and would emit them first after a restore.
 *
 * <pre>varint output (from 1, in the transform's order), element</pre>
 */
public final class BufferedOutput implements StateMapper {
  public static final String STATE = "bundle-buffer-tag";

  @Override
  public void map(ImportPlan plan) {
    for (Step step : plan.job().plan().steps()) {
      Optional<DoFnSpec<?>> spec = InFlightSteps.doFnOf(step);
      if (spec.isPresent()) {
        plan.operatorOf(step).ifPresent(operator -> map(plan, operator, step, spec.get()));
      }
    }
  }

  private static void map(ImportPlan plan, SavedOperator operator, Step step, DoFnSpec<?> spec) {
    if (OperatorStates.filled(operator, STATE).isEmpty()) {
      return;
    }
    Set<Integer> ports = new TreeSet<>();
    operator.readItems(STATE, item -> ports.add(portOf(new ByteSource(item.bytes()))));
    for (int port : ports) {
      if (port < 0 || port >= spec.outputs().size()) {
        plan.refuse(
            step,
            "the savepoint has elements for an output that it no longer has. Give it the outputs that it had on Flink.");
      } else {
        Step to = InFlightSteps.after(step, port);
        ElementType<?> type = ((InFlightOutput.Factory<?>) to.factory()).type();
        plan.add(moveOf(plan, operator, port, to, type, consumerOf(plan, step, port)));
      }
    }
  }

  /** The operator of a DoFn that takes the output, which tells the coder that the output had. */
  private static Optional<SavedOperator> consumerOf(ImportPlan plan, Step step, int port) {
    return plan.job().plan().stages().stream()
        .flatMap(
            stage ->
                stage.steps().stream()
                    .filter(
                        each ->
                            each.inputs().stream()
                                .anyMatch(
                                    input ->
                                        input.port() == port
                                            && stage
                                                .steps()
                                                .get(input.step())
                                                .name()
                                                .equals(step.name()))))
        .filter(each -> each.factory() instanceof ParDoOperator.Factory)
        .flatMap(each -> plan.operatorOf(each).stream())
        .findFirst();
  }

  private static <T> Move moveOf(
      ImportPlan plan,
      SavedOperator operator,
      int port,
      Step to,
      ElementType<T> type,
      Optional<SavedOperator> consumer) {
    SavedElements<T> elements = PushedBackElements.inputOf(plan, consumer, to, type);
    return new Move.Stored(
        operator,
        Set.of(STATE),
        to,
        target -> {
          WaitingWriter<T> writer =
              new WaitingWriter<>(target.store(), target.memory(), target.ids(), type, false);
          read(operator, port, elements, element -> writer.addInTurn(0, element));
          writer.finish();
        });
  }

  /** Reads the elements of one output. */
  public static <T> void read(
      SavedOperator operator, int port, SavedElements<T> elements, Consumer<Element<T>> action) {
    operator.readItems(
        STATE,
        item -> {
          byte[] bytes = item.bytes();
          ByteSource in = new ByteSource(bytes);
          if (portOf(in) == port) {
            action.accept(elements.decode(Arrays.copyOfRange(bytes, in.position(), bytes.length)));
          }
        });
  }

  private static int portOf(ByteSource in) {
    return SavedValues.unchanged(STATE, VarIntCoder.of()).decodeNext(in) - 1;
  }
}

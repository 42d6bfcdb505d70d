package dev.strobe.execution.plan;

import dev.strobe.execution.operator.FanOut;
import dev.strobe.execution.operator.Lineage;
import dev.strobe.execution.operator.OperatorFactory;
import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One operator of a stage.
 *
 * @param name the text of its {@code path}, which is unique in the plan and identifies its state
 * @param stateLayout describes how its state is encoded, or is null if it has none. The engine only
 *     records it; the runner checks that the checkpoint fits.
 * @param keyed whether a task gets only the keys of its own key groups, however the job is fused
 * @param inputs the outputs, of earlier steps in its stage, that feed it
 * @param fanOut distributes an input that other steps take too, or is null for a plain loop
 */
public record Step(
    String name,
    StepName path,
    OperatorFactory factory,
    @Nullable String stateLayout,
    boolean keyed,
    List<Input> inputs,
    @Nullable FanOut fanOut,
    Lineage lineage)
    implements Serializable {

  public Step(
      String name,
      StepName path,
      OperatorFactory factory,
      @Nullable String stateLayout,
      boolean keyed,
      List<Input> inputs,
      @Nullable FanOut fanOut) {
    this(name, path, factory, stateLayout, keyed, inputs, fanOut, Lineage.PLAIN);
  }

  /** An output port of the step with the given index. */
  public record Input(int step, int port) implements Serializable {}
}

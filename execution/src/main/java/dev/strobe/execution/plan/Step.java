package dev.strobe.execution.plan;

import dev.strobe.execution.operator.OperatorFactory;
import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One operator of a stage.
 *
 * @param name unique in the plan; state follows it
 * @param stateLayout describes how its state is encoded, or is null if it has none. State is
 *     restored only into a step with the same name and layout.
 * @param inputs the outputs, of earlier steps in its stage, that feed it
 */
public record Step(
    String name, OperatorFactory factory, @Nullable String stateLayout, List<Input> inputs)
    implements Serializable {
  /** An output port of the step with the given index. */
  public record Input(int step, int port) implements Serializable {}
}

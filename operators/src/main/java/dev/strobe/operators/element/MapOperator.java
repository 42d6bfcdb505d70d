package dev.strobe.operators.element;

import dev.strobe.execution.operator.Operator;
import dev.strobe.execution.operator.OperatorContext;
import dev.strobe.execution.operator.OperatorFactory;
import dev.strobe.execution.operator.Receiver;
import java.io.Serializable;

/** Applies one of the engine's own functions to each value, between two steps of the user's. */
public final class MapOperator<InputT, OutputT> implements Operator, Receiver<Element<InputT>> {
  /** A function that may depend on which task it runs in. */
  public interface Mapping<InputT, OutputT> extends Serializable {
    OutputT apply(InputT value, int partition);
  }

  public record Factory<InputT, OutputT>(Mapping<InputT, OutputT> mapping)
      implements OperatorFactory {
    @Override
    public Operator create(OperatorContext context) {
      return new MapOperator<>(mapping, context.partition(), context.output(0));
    }
  }

  private final Mapping<InputT, OutputT> mapping;
  private final int partition;
  private final Receiver<Element<OutputT>> output;

  private MapOperator(
      Mapping<InputT, OutputT> mapping, int partition, Receiver<Element<OutputT>> output) {
    this.mapping = mapping;
    this.partition = partition;
    this.output = output;
  }

  @Override
  public void accept(Element<InputT> element) {
    output.accept(element.withValue(mapping.apply(element.getValue(), partition)));
  }
}

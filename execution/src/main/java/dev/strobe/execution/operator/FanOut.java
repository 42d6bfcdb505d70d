package dev.strobe.execution.operator;

import java.io.Serializable;
import java.util.List;

/** Hands the elements of one output to all of the fused steps that take it. */
public interface FanOut extends Serializable {
  /** One of those steps. */
  record Consumer<T>(OperatorContext context, Receiver<T> receiver) {}

  /** A receiver that gives each element to each consumer, in order. */
  <T> Receiver<T> to(List<Consumer<T>> consumers);
}

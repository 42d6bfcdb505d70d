package dev.strobe.execution.operator;

/** Takes elements, as objects, from the operator before it in a stage. */
public interface Receiver<T> {
  void accept(T element);
}

package dev.strobe.execution.operator;

/** Takes elements, as objects, from the operator before it in a stage. */
public interface Receiver<T> {
  void accept(T element);

  /** The operator itself, if this receiver only watches the elements on their way there. */
  default Receiver<T> target() {
    return this;
  }
}

package dev.strobe.operators.state;

/** Takes back the changes to some state since it was marked. Later marks must be undone first. */
public interface Undo {
  void undo();

  /** Keeps the changes, and stops recording them. */
  default void forget() {}
}

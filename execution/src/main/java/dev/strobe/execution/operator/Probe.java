package dev.strobe.execution.operator;

import java.io.Serializable;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** Reads the elements of one step, which are opaque to this module. No call may change them. */
public interface Probe extends Serializable {
  /** The keyed step whose keys this step's input shows, if any. It may be in a later stage. */
  @Nullable String keyedStep();

  /** Returns the encoded key of an input element, or null if it cannot be had cheaply. */
  byte @Nullable [] keyOf(Object element);

  /**
   * Returns a small copy of an output element, or null if the port cannot be sampled.
   *
   * @param helpers run whatever may block, so that the task can stop waiting for it
   */
  @Nullable Serializable copy(int port, Object element, Executor helpers);
}

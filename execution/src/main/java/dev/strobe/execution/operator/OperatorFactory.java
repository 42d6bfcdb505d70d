package dev.strobe.execution.operator;

import java.io.Serializable;

/** Makes an operator for one task. */
public interface OperatorFactory extends Serializable {
  Operator create(OperatorContext context) throws Exception;

  /** Tells a user how the step works, as in "combines before the shuffle". Empty for plumbing. */
  default String describe() {
    return "";
  }

  /** Looks at what the step needs outside the job, once, before anything is read or claimed. */
  default void prepare() throws Exception {}
}

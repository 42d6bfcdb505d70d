package dev.strobe.execution.operator;

import java.io.Serializable;

/** Makes an operator for one task. */
public interface OperatorFactory extends Serializable {
  Operator create(OperatorContext context) throws Exception;

  /** Tells a user how the step works, as in "combines before the shuffle". It may be empty. */
  default String describe() {
    return "";
  }

  /** Checks the external systems that the step needs, once, before anything is read or claimed. */
  default void prepare() throws Exception {}

  /**
   * Takes the place of {@link #prepare} in a standby, and changes nothing. Returns false if that
   * must still be called after the claim. A step whose preparation creates anything overrides this.
   */
  default boolean check() throws Exception {
    prepare();
    return true;
  }

  /**
   * Does in a waiting standby what would delay the step's start. It must change nothing outside the
   * process, and call no method of a DoFn.
   */
  default void warmUp(int parallelism) throws Exception {
    startWorkers(parallelism);
  }

  /** Starts the processes that so many tasks of the step will need, unless they run already. */
  default void startWorkers(int parallelism) throws InterruptedException {}

  /**
   * Whether the step acts on restored state before the job's first commit. Another process may
   * still supersede the restored commit, so the job then first commits that state again as its own.
   */
  default boolean actsOnRestoredState() {
    return false;
  }

  /** The last watermark at which the step takes an element with this timestamp. */
  default long expiryOf(long timestamp) {
    return Timestamps.NEVER;
  }
}

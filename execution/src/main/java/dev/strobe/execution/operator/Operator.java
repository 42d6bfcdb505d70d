package dev.strobe.execution.operator;

import static dev.strobe.execution.operator.Timestamps.NEVER;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One step of a stage, in one task.
 *
 * <p>Every call comes from the task's thread. After {@link #open}, input arrives through {@link
 * Receiver} or {@link BatchReceiver}, whichever the operator implements, with calls to {@link
 * #work} in between. An epoch ends with {@link #prepareToEnd} until it agrees, then {@link
 * #endEpoch}, then {@link #save} if the epoch commits. Each of these reaches the operators of a
 * stage from upstream to downstream.
 *
 * <p>An exception fails the task. The operator is then closed and never used again: nothing is
 * retried on the same instance.
 */
public interface Operator {
  /** Called before each of the engine's calls that may run user code. */
  default void activate() {}

  /** Restores the operator. Those downstream are already open. */
  default void open() throws Exception {}

  /**
   * Does a slice of the work that no input triggers: reading, firing timers or closing a bundle.
   * The input watermark changes only just before this call and {@link #endEpoch}.
   *
   * @return whether it made progress. If no operator did, the task may sleep until {@link
   *     #wakeUpAt}.
   */
  default boolean work() throws Exception {
    return false;
  }

  /** Whether a finite amount of work is due. A barrier waits a limited time for that work. */
  default boolean hasBacklog() {
    return false;
  }

  /**
   * Whether it has dealt with all input that it can get for now. Timers that lie ahead do not
   * count.
   */
  default boolean isCaughtUp() {
    return !hasBacklog();
  }

  /** When {@link #work} is next needed without new input, in {@link Clock#ticks()}. */
  default long wakeUpAt() {
    return NEVER;
  }

  /** The earliest timestamp that it may emit without new input. It holds the output watermark. */
  default long eventTimeHold() {
    return NEVER;
  }

  /** Names the cause of {@link #eventTimeHold} for a user, as in "split 3". */
  default String describeHold() {
    return "buffered elements";
  }

  /** Takes the place of {@link #describeHold} in an operator that knows more than the cause. */
  default Hold explainHold() {
    return new Hold(describeHold(), null, null);
  }

  /**
   * How many elements it has read or taken in. A job in which no count and no store has changed is
   * idle, and writes no commit.
   */
  default long elementCount() {
    return 0;
  }

  /** Returns measurements for monitoring. It may be called between any two other calls. */
  default Gauges gauges() {
    return Gauges.NONE;
  }

  /** Its earliest processing-time timer. It holds synchronized processing time downstream. */
  default long processingTimeHold() {
    return NEVER;
  }

  /** Works toward a point at which the epoch can end, and returns whether it has reached it. */
  default boolean prepareToEnd(Barrier barrier) throws Exception {
    return true;
  }

  /** Emits whatever it buffers outside its state. */
  default void endEpoch(Barrier barrier) throws Exception {}

  /**
   * Writes its changes to its store. It must not emit.
   *
   * @return its splits, each with its position, if it is a source
   */
  default List<byte[]> save() throws Exception {
    return List.of();
  }

  /** Says which record it is emitting right now, if it is a source that can tell. */
  default @Nullable String sourcePosition() {
    return null;
  }

  /**
   * Makes the call of a dead letter again. All of the step's tasks are asked, and one must answer.
   *
   * @param deadline what its output watermark must not have passed
   */
  default Feeding feedBack(byte[] contents, Deadline deadline) throws Exception {
    return new Feeding.Kept("Its step is now of a kind that cannot take dead letters.");
  }

  /** Releases everything. It must not emit, and is called even if {@link #open} was not. */
  default void close() throws Exception {}
}

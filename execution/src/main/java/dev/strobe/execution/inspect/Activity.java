package dev.strobe.execution.inspect;

/**
 * What a task's thread is doing. That thread writes it with plain stores, which cost next to
 * nothing, and the sampling thread reads it. A stale value only misplaces one sample.
 */
public final class Activity {
  /** The task is between its steps. */
  public static final int ENGINE = -1;

  /** The task saves its state, or runs the callbacks of a commit. */
  public static final int COMMIT = -2;

  /** The step that the engine or an unmarked call has entered last. */
  int step = ENGINE;

  /** The step of the innermost call that has {@link StackMarks}, or {@link #ENGINE}. */
  int markedStep = ENGINE;

  /** Whether an {@link Inspection} is under way. */
  volatile boolean inspected;

  /** Takes the index of a step in its stage, or one of the constants. */
  public void set(int next) {
    step = next;
  }

  int current() {
    int marked = markedStep;
    return marked == ENGINE ? step : marked;
  }
}

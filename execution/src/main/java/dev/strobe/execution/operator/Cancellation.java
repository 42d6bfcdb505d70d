package dev.strobe.execution.operator;

import java.util.concurrent.CancellationException;

/**
 * Whether the task that owns a thread was cancelled. One call to an operator may pass on any number
 * of elements, so the check between two steps of a task is not enough. Nor is the thread's
 * interrupt, which user code may clear or set.
 */
public final class Cancellation {
  private static final ThreadLocal<Cancellation> OF_THREAD =
      ThreadLocal.withInitial(Cancellation::new);

  private volatile boolean cancelled;

  /** Code that checks for each element should keep the result. */
  public static Cancellation ofThisThread() {
    return OF_THREAD.get();
  }

  public void installForThisThread() {
    OF_THREAD.set(this);
  }

  /** Any thread may call this. */
  public void cancel() {
    cancelled = true;
  }

  public boolean isCancelled() {
    return cancelled;
  }

  public void throwIfCancelled() {
    if (cancelled) {
      throw new CancellationException("The job is stopping");
    }
  }
}

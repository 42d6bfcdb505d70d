package dev.strobe.operators.poison;

import static dev.strobe.execution.operator.Timestamps.NEVER;

import dev.strobe.execution.operator.OperatorContext;

/** Says when a careful step runs a bundle that is not full, and when it stops being careful. */
public final class CareSchedule {
  /** A streaming step goes back to ordinary calls after this long without a failure. */
  private static final long QUIET_MILLIS = 60_000;

  private static final long GATHERING_MILLIS = 50;

  private final OperatorContext context;
  private final CallQueue<?> queue;
  private final boolean isBatch;
  private long bundleDueAt = NEVER;

  public CareSchedule(OperatorContext context, CallQueue<?> queue, boolean isBatch) {
    this.context = context;
    this.queue = queue;
    this.isBatch = isBatch;
  }

  public boolean isBundleDue(long now) {
    return now >= bundleDueAt;
  }

  /** Starts the wait for the next bundle, once any that was due at this time has run. */
  public void gather(long now) {
    if (queue.isEmpty()) {
      bundleDueAt = NEVER;
    } else if (isBundleDue(now) || bundleDueAt == NEVER) {
      bundleDueAt = now + GATHERING_MILLIS;
    }
  }

  public long wakeUpAt() {
    return queue.isEmpty() ? NEVER : Math.min(bundleDueAt, queue.nextTryAt());
  }

  /** Ends the step's care if it has been quiet for long, and says whether it has. */
  public boolean endIfQuiet() {
    boolean isQuiet =
        !isBatch
            && queue.isEmpty()
            && context.time().clock().ticks() >= queue.lastFailureAt() + QUIET_MILLIS;
    if (isQuiet) {
      context.poison().endCare();
    }
    return isQuiet;
  }
}

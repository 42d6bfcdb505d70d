package dev.strobe.execution.epoch;

import static dev.strobe.execution.operator.Timestamps.NEVER;

/** Detects that an {@code --availableNow} job has processed all of its available input. */
final class AvailableInputTracker {
  /** Timers that the last input set with no delay fire within this time, in every stage. */
  private static final long SETTLING_MILLIS = 250;

  private long caughtUpSince = NEVER;
  private boolean complete;

  void epochEnded(EpochReports reports, long now) {
    caughtUpSince = reports.allCaughtUp() ? Math.min(caughtUpSince, now) : NEVER;
    complete |= caughtUpSince <= now - SETTLING_MILLIS;
  }

  /** Starts over, since the job has been given more to do. */
  void reset() {
    caughtUpSince = NEVER;
    complete = false;
  }

  boolean isComplete() {
    return complete;
  }
}

package dev.strobe.portable.worker;

import static dev.strobe.execution.operator.Timestamps.NEVER;

/** Decides when to ask a silent bundle for its progress, and when to declare its worker lost. */
final class Watchdog {

  static final long PROBE_MILLIS = 1000;

  /** What to do about a silent bundle. */
  enum Advice {
    WAIT,
    PROBE,
    GIVE_UP
  }

  private final long timeoutMillis;
  private final boolean demandsProgress;
  private long nextProbeAt;
  private boolean awaitsAnswer;
  private long elementsSeen = -1;

  /** Silence counts from the first probe, since nobody may have been listening before. */
  private long silentSince = NEVER;

  /** Like {@link #silentSince}, but an answer that shows no progress does not end it. */
  private long stuckSince = NEVER;

  private long stuckMillis;

  /** Unless progress is demanded, any answer will do, and one element may take for ever. */
  Watchdog(long timeoutMillis, boolean demandsProgress, long now) {
    this.timeoutMillis = timeoutMillis;
    this.demandsProgress = demandsProgress;
    this.nextProbeAt = now + PROBE_MILLIS;
  }

  void recordActivity(long now) {
    stuckSince = NEVER;
    stuckMillis = 0;
    recordAnswer(now);
  }

  private void recordAnswer(long now) {
    silentSince = NEVER;
    nextProbeAt = now + PROBE_MILLIS;
  }

  /** The worker has said how many elements its steps have seen in all. */
  void answered(long elements, long now) {
    awaitsAnswer = false;
    if (elements != elementsSeen) {
      recordActivity(now);
    } else if (!demandsProgress) {
      recordAnswer(now);
    }
    elementsSeen = elements;
  }

  /** How long the bundle had made no progress when it was last checked. */
  long stuckMillis() {
    return stuckMillis;
  }

  Advice check(long now) {
    if (now < nextProbeAt) {
      return Advice.WAIT;
    }
    silentSince = Math.min(silentSince, now);
    stuckSince = Math.min(stuckSince, now);
    stuckMillis = now - stuckSince;
    if (now - silentSince >= timeoutMillis) {
      return Advice.GIVE_UP;
    }
    if (awaitsAnswer) {
      return Advice.WAIT;
    }
    awaitsAnswer = true;
    nextProbeAt = now + PROBE_MILLIS;
    return Advice.PROBE;
  }
}

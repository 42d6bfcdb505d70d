package dev.strobe.console.health;

/** Keeps a job's health as it was while a rescale replaces its tasks, so that probes stay green. */
public final class RescalePause {
  /** After this long, the new tasks count as starting. */
  private static final long LONGEST_MILLIS = 30_000;

  private Health before = Health.STARTING;
  private long beforeAt;

  /** Returns the health to show. One thread calls it, with each verdict. */
  public Health excuse(Health verdict, boolean isSwitching, long now) {
    if (!isSwitching) {
      before = verdict;
      beforeAt = now;
    }
    boolean isExcused =
        verdict.condition() == Condition.STARTING && now - beforeAt < LONGEST_MILLIS;
    return isExcused ? before : verdict;
  }
}

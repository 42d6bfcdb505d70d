package dev.strobe.execution.epoch;

import static dev.strobe.execution.operator.Time.NEVER;

/** Applies a {@link Pacing}: says when to cut the open epoch, and whether it commits. */
final class EpochTimer {

  private final Pacing pacing;
  private long openedAt;
  private long lastCommitAt;
  private long workReadyAt = NEVER;
  private boolean commitWanted;
  private boolean commitInFlight;

  EpochTimer(Pacing pacing, long now) {
    this.pacing = pacing;
    this.openedAt = now;
    this.lastCommitAt = now;
  }

  /** An epoch of a micro-batch job starts after the last has ended; in real time, at its cut. */
  void opened(long now) {
    if (!pacing.commitsEveryEpoch()) {
      openedAt = now;
    }
  }

  void workReadyAt(long time) {
    if (pacing.cutsWhenWorkIsReady()) {
      workReadyAt = Math.min(workReadyAt, time);
    }
  }

  void wantCommit() {
    commitWanted = true;
  }

  void commitFinished() {
    commitInFlight = false;
  }

  /** When the open epoch should end, as things stand. */
  long cutAt(long now) {
    if (commitInFlight) {
      if (pacing.commitsEveryEpoch()) {
        return NEVER;
      }
    } else if (commitWanted) {
      return now;
    }
    return Math.min(workReadyAt, openedAt + pacing.epochMillis());
  }

  /** Notes a cut, and says whether that epoch commits. */
  boolean cut(long now) {
    openedAt = now;
    workReadyAt = NEVER;
    if (commitInFlight || !(commitWanted || now - lastCommitAt >= pacing.commitMillis())) {
      return false;
    }
    commitInFlight = true;
    commitWanted = false;
    lastCommitAt = now;
    return true;
  }
}

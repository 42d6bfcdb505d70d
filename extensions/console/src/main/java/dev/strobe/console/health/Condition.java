package dev.strobe.console.health;

/** How a job is doing. {@code docs/console.md} promises these names to users. */
public enum Condition {
  HEALTHY,
  /** It is restoring its state, setting up its DoFns or waiting for executors. */
  STARTING,
  /** It works, but has not caught up with its input. */
  BEHIND,
  /** It has restarted lately, or keeps restarting. */
  FAILING,
  /** Its commits, or one of its tasks, have been held up for too long. */
  STALLED,
  /** A task has been in one call for so long that it will probably never return. */
  HUNG,
  /** A standby that fits the state, and whose stores are warm. */
  STANDBY,
  /** A standby whose stores are loading, or far behind. */
  WARMING,
  /** A standby whose reads of the checkpoint fail or hang. */
  CUT_OFF,
  /** The console cannot read the job. */
  UNKNOWN,
  ENDED;

  /** Whether this process processes and commits, or could at once. */
  public boolean isReady() {
    return this == HEALTHY || this == BEHIND || this == STANDBY;
  }

  /** False where a new process may help. Any other job would just lose its progress. */
  public boolean isAlive() {
    return this != HUNG && this != CUT_OFF;
  }
}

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
  /** The console cannot read the job. */
  UNKNOWN,
  ENDED;

  /** Whether the job is processing and committing. */
  public boolean isWorking() {
    return this == HEALTHY || this == BEHIND;
  }
}

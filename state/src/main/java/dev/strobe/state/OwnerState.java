package dev.strobe.state;

/** What a standby knows of a checkpoint's owner. */
public enum OwnerState {
  /** A job holds the claim, and its lease has not run out. */
  RUNNING,
  /** A command, such as a repair, holds the claim. */
  COMMAND,
  /** An owner of format 1 holds the claim, and may have committed lately. */
  WITHOUT_LEASE,
  /** A user has stopped the job. */
  STOPPED,
  /** Nobody has claimed the checkpoint yet. */
  NONE,
  HANDED_OVER,
  /** The owner failed or was a command, or a stop has been lifted. */
  LET_GO,
  /** The job used up its input, or all that was available. */
  FINISHED,
  /** The owner has given no sign of life for its whole term. */
  SILENT;

  static OwnerState after(Departure departure) {
    return switch (departure) {
      case HANDED_OVER -> HANDED_OVER;
      case FINISHED -> FINISHED;
      case LET_GO, STOPPED -> LET_GO;
    };
  }

  /** Whether a standby may claim the checkpoint. */
  public boolean isVacant() {
    return switch (this) {
      case RUNNING, COMMAND, WITHOUT_LEASE, STOPPED -> false;
      case NONE, HANDED_OVER, LET_GO, FINISHED, SILENT -> true;
    };
  }
}

package dev.strobe.console.health;

import dev.strobe.execution.standby.RoleStatus;
import dev.strobe.state.OwnerState;

/** Judges a standby. Its sentences need no token, so they name no location and no error. */
public final class StandbyHealth {
  /** A rolling update should not hand the job to stores that are further behind. */
  private static final long MOST_LAG_MILLIS = 30_000;

  /** The wait has ended, which says nothing about the job. */
  public static final Health ENDED =
      Health.of(Condition.ENDED, "This standby has ended without taking the job over.", null);

  private StandbyHealth() {}

  public static Health of(RoleStatus role) {
    return switch (role.activity()) {
      case RUNNING, TAKING_OVER ->
          Health.of(Condition.STARTING, "This process is taking the job over.", null);
      case CUT_OFF ->
          Health.of(
              Condition.CUT_OFF,
              "This standby cannot take over, since its reads of the checkpoint fail or hang.",
              null);
      case WAITING -> waiting(role);
    };
  }

  private static Health waiting(RoleStatus role) {
    boolean isWarm = role.ready() && role.lagMillis() < MOST_LAG_MILLIS;
    String stores =
        role.ready()
            ? "are %s behind".formatted(Words.duration(role.lagMillis()))
            : "are still loading";
    String state =
        isWarm ? "This standby is ready to take over." : "This standby's stores " + stores + ".";
    String reason =
        role.owner() == OwnerState.STOPPED
            ? "The job was stopped on purpose, and goes on after strobe resume."
            : role.reason();
    return Health.of(isWarm ? Condition.STANDBY : Condition.WARMING, state + " " + reason, null);
  }
}

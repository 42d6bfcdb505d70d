package dev.strobe.execution.standby;

import dev.strobe.state.OwnerState;
import org.jspecify.annotations.Nullable;

/**
 * Whether a process runs its job or stands by, and how well a standby is prepared.
 *
 * @param owner what a standby last saw of the owner; null in the owner, and before the first look
 * @param ready whether a standby reaches storage, fits the newest commit and has loaded its stores
 * @param lagCommits the commits that a standby has seen, and its stores do not have yet
 * @param lagMillis how long ago it saw the first of those
 * @param reason a sentence that says why a standby waits, and is empty in the owner
 */
public record RoleStatus(
    Role role,
    Activity activity,
    @Nullable OwnerState owner,
    boolean ready,
    long lagCommits,
    long lagMillis,
    String reason) {

  public enum Role {
    OWNER,
    STANDBY
  }

  public enum Activity {
    RUNNING,
    WAITING,
    /** The standby's last look at the checkpoint has failed, or hangs. */
    CUT_OFF,
    /** The standby has the claim, and is upgrading the state. */
    TAKING_OVER
  }

  public static final RoleStatus OWNING =
      new RoleStatus(Role.OWNER, Activity.RUNNING, null, true, 0, 0, "");

  public boolean isStandby() {
    return role == Role.STANDBY;
  }
}

package dev.strobe.console.health;

import static org.assertj.core.api.Assertions.assertThat;

import dev.strobe.execution.standby.RoleStatus;
import dev.strobe.execution.standby.RoleStatus.Activity;
import dev.strobe.state.OwnerState;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StandbyHealthTest {
  @ParameterizedTest
  @CsvSource({
    "WAITING,     RUNNING,     true,  100,   STANDBY,  true,  true",
    "WAITING,     STOPPED,     true,  0,     STANDBY,  true,  true",
    "WAITING,     RUNNING,     false, 100,   WARMING,  false, true",
    "WAITING,     RUNNING,     true,  30000, WARMING,  false, true",
    "CUT_OFF,     RUNNING,     false, 0,     CUT_OFF,  false, false",
    "TAKING_OVER, HANDED_OVER, false, 0,     STARTING, false, true"
  })
  void theProbesFollowTheStandby(
      Activity activity,
      OwnerState owner,
      boolean isLoaded,
      long lagMillis,
      Condition expected,
      boolean isReady,
      boolean isAlive) {
    boolean namesLocation = activity == Activity.CUT_OFF || owner == OwnerState.STOPPED;
    String reason = namesLocation ? "See s3://private" : "It waits.";

    Health health =
        StandbyHealth.of(
            new RoleStatus(
                RoleStatus.Role.STANDBY, activity, owner, isLoaded, 1, lagMillis, reason));

    assertThat(health.condition()).isEqualTo(expected);
    assertThat(expected.isReady()).isEqualTo(isReady);
    assertThat(expected.isAlive()).isEqualTo(isAlive);
    assertThat(health.summary()).doesNotContain("private");
  }
}

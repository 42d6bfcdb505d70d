package dev.strobe.execution.job;

import static dev.strobe.execution.operator.Timestamps.NEVER;
import static org.assertj.core.api.Assertions.assertThat;

import dev.strobe.execution.operator.RecurringException;
import dev.strobe.execution.operator.StepException;
import dev.strobe.state.OwnershipLostException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class RestartStrategyTest {
  private final RuntimeException first = new RuntimeException("first");
  private final RuntimeException later = new RuntimeException("later");

  @Test
  void delaysDoubleUpToALimitAndThenTheFirstCauseIsTheError() {
    RestartStrategy restarts = new RestartStrategy(9);
    List<Long> delays = new ArrayList<>(List.of(restarts.delayAfter(first, 0)));
    while (delays.size() < 10) {
      delays.add(restarts.delayAfter(later, 9_000));
    }

    assertThat(delays)
        .containsExactly(100L, 200L, 400L, 800L, 1600L, 3200L, 6400L, 10_000L, 10_000L, NEVER);
    assertThat(restarts.cause()).isSameAs(first);
  }

  @Test
  void anAttemptThatGoesOnCommittingStartsANewSeries() {
    RestartStrategy restarts = new RestartStrategy(1);
    assertThat(restarts.delayAfter(first, 0)).isEqualTo(100);

    assertThat(restarts.delayAfter(later, 60_000)).isEqualTo(100);
    assertThat(restarts.delayAfter(first, 0)).isEqualTo(NEVER);
    assertThat(restarts.cause()).isSameAs(later);
  }

  @Test
  void aCarefulRestartAfterARecoveryStartsANewSeries() {
    RestartStrategy restarts = new RestartStrategy(1);
    assertThat(restarts.delayAfter(first, 0)).isEqualTo(100);
    restarts.restartCarefully(later, 60_000);

    assertThat(restarts.delayAfter(later, 0)).isEqualTo(100);
    restarts.restartCarefully(later, 0);
    assertThat(restarts.delayAfter(later, 0)).isEqualTo(NEVER);
  }

  @Test
  void commitsAreNoRecoveryForASinkThatNeverWorked() {
    RestartStrategy restarts = new RestartStrategy(1);
    Throwable timeOut = new StepException("sink", 0, 1, new RecurringException(first));
    assertThat(restarts.delayAfter(timeOut, 60_000)).isEqualTo(100);
    assertThat(restarts.delayAfter(timeOut, 60_000)).isEqualTo(NEVER);
  }

  @Test
  void aTakeoverEndsTheJobAndIsItsError() {
    RestartStrategy restarts = new RestartStrategy(5);
    Throwable takeover = new StepException("step", 0, 1, new OwnershipLostException("taken over"));
    assertThat(restarts.delayAfter(first, 0)).isEqualTo(100);

    assertThat(restarts.delayAfter(takeover, 0)).isEqualTo(NEVER);
    assertThat(restarts.cause()).isSameAs(takeover);
  }
}

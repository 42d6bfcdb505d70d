package dev.strobe.execution.job;

import static dev.strobe.execution.operator.Timestamps.NEVER;
import static org.assertj.core.api.Assertions.assertThat;

import dev.strobe.execution.operator.RecurringException;
import dev.strobe.execution.operator.StepException;
import dev.strobe.execution.plan.PoisonPolicy;
import dev.strobe.state.OwnershipLostException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

class RestartStrategyTest {
  private final RuntimeException first = new RuntimeException("first");
  private final RuntimeException later = new RuntimeException("later");

  @Test
  void delaysDoubleUpToALimitAndThenTheFirstCauseIsTheError() {
    RestartStrategy restarts = streaming(9);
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
    RestartStrategy restarts = streaming(1);
    assertThat(restarts.delayAfter(first, 0)).isEqualTo(100);

    assertThat(restarts.delayAfter(later, 60_000)).isEqualTo(100);
    assertThat(restarts.delayAfter(first, 0)).isEqualTo(NEVER);
    assertThat(restarts.cause()).isSameAs(later);
  }

  @Test
  void aCarefulRestartAfterARecoveryStartsANewSeries() {
    RestartStrategy restarts = streaming(1);
    assertThat(restarts.delayAfter(first, 0)).isEqualTo(100);
    assertThat(restarts.restartsCarefully(failureOf("a"), true, 60_000)).isTrue();

    assertThat(restarts.delayAfter(later, 0)).isEqualTo(100);
    assertThat(restarts.restartsCarefully(failureOf("b"), false, 0)).isTrue();
    assertThat(restarts.delayAfter(later, 0)).isEqualTo(NEVER);
  }

  @Test
  void commitsAreNoRecoveryForASinkThatNeverWorked() {
    RestartStrategy restarts = streaming(1);
    Throwable timeOut = new StepException("sink", 0, 1, new RecurringException(first));
    assertThat(restarts.delayAfter(timeOut, 60_000)).isEqualTo(100);
    assertThat(restarts.delayAfter(timeOut, 60_000)).isEqualTo(NEVER);
  }

  @Test
  void aTakeoverEndsTheJobAndIsItsError() {
    RestartStrategy restarts = streaming(5);
    Throwable takeover = new StepException("step", 0, 1, new OwnershipLostException("taken over"));
    assertThat(restarts.delayAfter(first, 0)).isEqualTo(100);

    assertThat(restarts.delayAfter(takeover, 0)).isEqualTo(NEVER);
    assertThat(restarts.cause()).isSameAs(takeover);
  }

  @Test
  void onlyARestartThatBeginsCareIsFree() {
    RestartStrategy restarts = streaming(0);
    StepException afterCare = failureOf("a");
    afterCare.markAfterCare();

    assertThat(restarts.restartsCarefully(failureOf("a"), false, 0)).isTrue();
    assertThat(restarts.poison().carefulSteps()).containsExactly("a");
    assertThat(restarts.restartsCarefully(failureOf("a"), true, 0)).isFalse();
    assertThat(restarts.restartsCarefully(afterCare, false, 0)).isFalse();
    assertThat(restarts.restartsCarefully(afterCare, true, 0)).isTrue();
  }

  @Test
  void aJobWithoutLettersGetsCareButNoFreeRestart() {
    RestartStrategy restarts = new RestartStrategy(0, PoisonPolicy.DEFAULT, true);

    assertThat(restarts.restartsCarefully(failureOf("a"), true, 0)).isFalse();
    assertThat(restarts.poison().carefulSteps()).containsExactly("a");
  }

  @Test
  void aLookAtTheRecordsBehindIsFreeOnceAndThenOnlyAfterProgress() {
    RestartStrategy restarts = new RestartStrategy(0, new PoisonPolicy(5, Set.of("a")), true);

    assertThat(restarts.restartsCarefully(undecided(false), false, 0)).isTrue();
    assertThat(restarts.restartsCarefully(undecided(false), true, 0)).isFalse();
    assertThat(restarts.restartsCarefully(undecided(true), false, 0)).isFalse();
    assertThat(restarts.restartsCarefully(undecided(true), true, 0)).isTrue();
  }

  @Test
  void aBatchHasNoRecordsBehindItsLast() {
    RestartStrategy restarts = new RestartStrategy(0, new PoisonPolicy(5, Set.of("a")), false);

    assertThat(restarts.restartsCarefully(undecided(false), false, 0)).isFalse();
  }

  private StepException undecided(boolean followsProgress) {
    StepException failure = failureOf("a");
    failure.mark(new StepException.Undecided(followsProgress));
    return failure.withCause(later);
  }

  private StepException failureOf(String step) {
    return new StepException(step, 0, 1, first);
  }

  private static RestartStrategy streaming(int limit) {
    return new RestartStrategy(limit, new PoisonPolicy(5, Set.of()), true);
  }
}

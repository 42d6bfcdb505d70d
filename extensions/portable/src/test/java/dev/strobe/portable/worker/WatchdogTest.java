package dev.strobe.portable.worker;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class WatchdogTest {
  private static final long TIMEOUT = 10_000;

  @Test
  void aSilentWorkerIsAskedOnceAndThenGivenUp() {
    Watchdog watchdog = new Watchdog(TIMEOUT, false, 0);

    assertThat(LongStream.of(999, 1000, 5000, 11_000).mapToObj(watchdog::check))
        .containsExactly(
            Watchdog.Advice.WAIT,
            Watchdog.Advice.PROBE,
            Watchdog.Advice.WAIT,
            Watchdog.Advice.GIVE_UP);
  }

  @Test
  void oneElementMayTakeForEverUnlessProgressIsDemanded() {
    assertThat(isGivenUp(false, now -> 1)).isFalse();
    assertThat(isGivenUp(true, now -> 1)).isTrue();
  }

  @Test
  void slowProgressIsProgress() {
    assertThat(isGivenUp(true, now -> now / (TIMEOUT / 2))).isFalse();
  }

  @Test
  void timeInWhichNobodyListenedDoesNotCount() {
    assertThat(new Watchdog(TIMEOUT, true, 0).check(100 * TIMEOUT))
        .isEqualTo(Watchdog.Advice.PROBE);
  }

  @Test
  void aBundleThatMayTakeForEverStillSaysHowLongItIsStuck() {
    Watchdog watchdog = new Watchdog(TIMEOUT, false, 0);
    for (long now = 1000; now <= 9000; now += 1000) {
      assertThat(watchdog.check(now)).isEqualTo(Watchdog.Advice.PROBE);
      watchdog.answered(1, now);
    }
    assertThat(watchdog.stuckMillis()).isEqualTo(7000);
    watchdog.answered(2, 9000);
    assertThat(watchdog.stuckMillis()).isZero();
  }

  private static boolean isGivenUp(
      boolean demandsProgress, java.util.function.LongUnaryOperator elementsAt) {
    Watchdog watchdog = new Watchdog(TIMEOUT, demandsProgress, 0);
    for (long now = 0; now < 5 * TIMEOUT; now += 500) {
      switch (watchdog.check(now)) {
        case PROBE -> watchdog.answered(elementsAt.applyAsLong(now), now);
        case GIVE_UP -> {
          return true;
        }
        case WAIT -> {}
      }
    }
    return false;
  }
}

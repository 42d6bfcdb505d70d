package dev.strobe.console.health;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class RescalePauseTest {
  @Test
  void excusesOnlyAShortStartWithinARescale() {
    RescalePause pause = new RescalePause();
    Health stalled = Health.of(Condition.STALLED, "Stalled.", null);
    assertThat(pause.excuse(Health.HEALTHY, false, 1000)).isEqualTo(Health.HEALTHY);
    assertThat(pause.excuse(Health.STARTING, true, 2000)).isEqualTo(Health.HEALTHY);
    assertThat(pause.excuse(stalled, true, 3000)).isEqualTo(stalled);
    assertThat(pause.excuse(Health.STARTING, true, 31_000)).isEqualTo(Health.STARTING);
    assertThat(pause.excuse(Health.HEALTHY, false, 32_000)).isEqualTo(Health.HEALTHY);
    assertThat(pause.excuse(Health.STARTING, false, 33_000)).isEqualTo(Health.STARTING);
  }
}

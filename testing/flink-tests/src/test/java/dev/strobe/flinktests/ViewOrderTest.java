package dev.strobe.flinktests;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;

class ViewOrderTest {
  static final String ACCEPTED = "--acceptChange=Both:viewOrder";

  @Test
  void viewsThatMayHaveSwappedAreRefused() throws Exception {
    StoppedJob job = Fixtures.open("twin-views");
    assertThatThrownBy(() -> job.pipeline("--argument=swapped").run())
        .hasMessageFindingMatch("now \"View of High.*\", \"View of Low")
        .hasMessageContaining("--acceptChange='Both:viewOrder'");
  }

  @Test
  void theyMoveOnceTheirOrderIsConfirmed() throws Exception {
    Fixtures.open("twin-views").assertFinishesOnStrobe(ACCEPTED);
  }

  @Test
  void aSecondReaderShowsASwap() throws Exception {
    StoppedJob job = Fixtures.open("twin-views-shared");
    assertThatThrownBy(() -> job.pipeline("--argument=shared,swapped", ACCEPTED).run())
        .hasMessageContaining("were made in another order");
  }
}

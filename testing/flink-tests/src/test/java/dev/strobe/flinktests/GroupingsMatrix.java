package dev.strobe.flinktests;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class GroupingsMatrix {
  @ParameterizedTest
  @EnumSource
  void windowsAndTriggersGoOn(FlinkLine line) throws Exception {
    var expected = StoppedJob.uninterrupted(Setup.of("Groupings", "line=" + line, "parallelism=1"));
    for (String backend : new String[] {"heap", "rocksdb"}) {
      Setup setup = Setup.of("Groupings", "line=" + line, "parallelism=1", "backend=" + backend);
      StoppedJob.onFlink(setup, expected).assertFinishesOnStrobe();
    }
  }

  @ParameterizedTest
  @EnumSource
  void combinesWithSideInputsMove(FlinkLine line) throws Exception {
    StoppedJob.onFlink(Setup.of("CombinesWithViews", "line=" + line)).assertFinishesOnStrobe();
  }

  @Test
  void aCombineWithSideInputsMovesWhileFlinkHasNoAccumulator() throws Exception {
    Fixtures.open("combines-with-views").assertFinishesOnStrobe();
  }

  @Test
  void aCombineWithSideInputsMayGiveUpItsWindows() throws Exception {
    assertThat(Fixtures.open("combines-with-views-open").finishOnStrobe("--dropState=Whole"))
        .anyMatch(line -> line.startsWith("whole|b=50|"))
        .anyMatch(line -> line.startsWith("grouped|b=80|"));
  }
}

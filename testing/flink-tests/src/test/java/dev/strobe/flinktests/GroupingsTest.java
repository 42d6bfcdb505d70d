package dev.strobe.flinktests;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class GroupingsTest {
  @ParameterizedTest
  @ValueSource(strings = {"groupings", "groupings-2.62"})
  void windowsAndTriggersGoOn(String fixture) throws Exception {
    StoppedJob job = Fixtures.open(fixture);
    List<String> after = job.finishOnStrobe();

    job.assertCompletedBy(after);
    // Their delays have ended since the savepoint was made, and their key has no more elements.
    assertThat(after)
        .filteredOn(line -> line.startsWith("delay") && line.contains("f=1700"))
        .hasSize(2)
        .allMatch(line -> line.endsWith("|EARLY 0 -1 first"));
  }

  @Test
  void accumulatorsOfACombineWithSideInputsMove() throws Exception {
    Fixtures.open("combines-with-views-open").assertFinishesOnStrobe();
  }
}

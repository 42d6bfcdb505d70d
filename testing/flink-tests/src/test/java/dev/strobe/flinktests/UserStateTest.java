package dev.strobe.flinktests;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.util.List;
import org.apache.beam.sdk.PipelineResult;
import org.joda.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class UserStateTest {
  @Test
  void movesEveryKindOfStateAndTimer() throws Exception {
    Fixtures.open("every-state").assertFinishesOnStrobe();
  }

  @Test
  void convertsKeysAndValuesWhoseFieldsAreInAnotherOrder() throws Exception {
    Fixtures.open("changing-state").assertFinishesOnStrobe("--argument=order");
  }

  @Test
  void followsARenamedField() throws Exception {
    Fixtures.open("changing-state")
        .assertFinishesOnStrobe("--argument=name", "--fieldNameMapping={\"b\":\"c\"}");
  }

  @Test
  void dropsTheStateAndTheTimerThatItIsToldTo() throws Exception {
    Fixtures.open("changing-state")
        .assertFinishesOnStrobe("--argument=fewer", "--dropState=Keep:last,Keep:end");
  }

  @Test
  void refusesStateThatIsNoLongerDeclared() throws Exception {
    StoppedJob job = Fixtures.open("changing-state");

    assertThatThrownBy(() -> job.pipeline("--argument=fewer", "--dropState=Keep:end").run())
        .hasMessageContaining("--dropState='Keep:last'");
  }

  @Test
  void firesAProcessingTimeTimerUnlessItsWindowHasExpired() throws Exception {
    StoppedJob job = Fixtures.open("processing-timers");

    List<String> after = job.finishOnStrobe();

    job.assertCompletedBy(after);
    assertThat(after).singleElement().asString().startsWith("live|reminded a|").contains("|100|");
  }

  @Test
  void flushesTheBatchesOfFlinksShardsWithoutFurtherInput(@TempDir Path folder) throws Exception {
    StoppedJob job = Fixtures.open("every-state");
    RunFolder run = new RunFolder(folder);
    PipelineResult paused = job.pipeline("--stop=PAUSED", "--runFolder=" + folder).run();
    try {
      while (run.results().stream().noneMatch(line -> line.startsWith("sharded|"))) {
        assertThat(paused.waitUntilFinish(Duration.millis(20))).isNull();
      }
    } finally {
      paused.cancel();
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          coder    | state "last": the coder was Long, and is now BigEndianLong
          name     | state "notes": field "b" is gone, and "c" is new
          kind     | state "last" was a value or combining state, and is now of the kind bag
          kind     | timer "end" was in EVENT_TIME, and is now in PROCESSING_TIME
          fewer    | --dropState=Keep:end
          size     | FixedWindows cannot have made
          lateness | its allowed lateness was 0 ms, and is now 5 ms
          """)
  void refusesAChangeBeforeItTouchesTheCheckpoint(
      String change, String reason, @TempDir Path folder) throws Exception {
    Path checkpoint = folder.resolve("checkpoint");
    StoppedJob job = Fixtures.open("changing-state");

    assertThatThrownBy(
            () -> job.pipeline("--argument=" + change, "--checkpointLocation=" + checkpoint).run())
        .hasMessageContaining(reason);
    assertThat(checkpoint).doesNotExist();
  }
}

package dev.strobe.flinktests;

import static org.assertj.core.api.Assertions.assertThat;

import dev.strobe.state.Checkpoint;
import dev.strobe.state.CheckpointFactory;
import java.nio.file.Path;
import org.apache.beam.sdk.PipelineResult;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A record that would have been too late on Flink is so on Strobe, even if it is the first. */
class WatermarksTest {
  @Test
  void dropsAFirstRecordThatIsFarTooLate() throws Exception {
    Fixtures.open("far-too-late").assertFinishesOnStrobe();
  }

  @Test
  void keepsTheWatermarksIfTheJobDiesStraightAfterTheImport(@TempDir Path folder) throws Exception {
    StoppedJob job = Fixtures.open("far-too-late");
    String location = "--checkpointLocation=" + folder;
    PipelineResult first = job.pipeline(location, "--stop=PAUSED", "--epochMillis=3600000").run();
    first.cancel();
    first.waitUntilFinish();
    try (Checkpoint checkpoint = CheckpointFactory.open(folder.toString())) {
      assertThat(checkpoint.latest().orElseThrow().epoch()).isEqualTo(1);
    }

    job.assertFinishesOnStrobe(location, "--executionMode=MICRO_BATCH");
  }

  @Test
  void aFiredWindowTellsWhatTheReaderCannot() throws Exception {
    Fixtures.open("fired-window").assertFinishesOnStrobe();
  }
}

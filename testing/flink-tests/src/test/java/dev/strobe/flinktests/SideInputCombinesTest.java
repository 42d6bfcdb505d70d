package dev.strobe.flinktests;

import static org.assertj.core.api.Assertions.assertThat;

import dev.strobe.flink.format.Savepoint;
import dev.strobe.flink.format.Savepoints;
import java.nio.file.Path;
import java.util.List;
import org.apache.beam.sdk.PipelineResult;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Combines with side inputs, of which Flink saves only accumulators. */
class SideInputCombinesTest {
  @Test
  void accumulatorsAndWaitingElementsMoveAndOutlastTheOption(@TempDir Path folder)
      throws Exception {
    StoppedJob job = Fixtures.open("several-combines");
    String location = "--checkpointLocation=" + folder;
    PipelineResult first = job.pipeline(location, "--stop=PAUSED").run();
    first.cancel();
    first.waitUntilFinish();
    job.assertFinishesOnStrobe(location, "--savepointPath=", "--parallelism=4");
  }

  @Test
  void theImportReadsEachKeyGroupOnce() throws Exception {
    StoppedJob job = Fixtures.open("combines-with-views-open");
    String location = "recording:" + job.savepoint();
    List<String> keyGroups;
    try (Savepoint savepoint = Savepoints.open(location)) {
      RecordingStorage.READS.clear();
      savepoint.operators().stream()
          .flatMap(operator -> operator.keyGroups().stream())
          .forEach(group -> group.read(state -> true, entry -> {}));
      keyGroups = List.copyOf(RecordingStorage.READS);
    }
    RecordingStorage.READS.clear();
    PipelineResult result = job.pipeline("--savepointPath=" + location, "--stop=PAUSED").run();
    result.cancel();
    result.waitUntilFinish();
    assertThat(RecordingStorage.READS)
        .filteredOn(keyGroups::contains)
        .isNotEmpty()
        .doesNotHaveDuplicates();
  }
}

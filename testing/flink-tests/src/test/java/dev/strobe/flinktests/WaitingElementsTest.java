package dev.strobe.flinktests;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.strobe.localkafka.broker.Folders;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Side inputs, and the elements that a savepoint holds before and after DoFns. */
class WaitingElementsTest {
  @ParameterizedTest
  @ValueSource(strings = {"REAL_TIME", "MICRO_BATCH"})
  void whatABundleEmittedDuringTheSavepointLeavesItsOutputOnce(String mode) throws Exception {
    StoppedJob job = Fixtures.open("bundle-output");

    assertThat(job.before()).as("Flink's output, of a bundle that was still open").isEmpty();
    job.assertFinishesOnStrobe("--executionMode=" + mode);
  }

  @Test
  void thatOutputSurvivesACrashAndAnUpgradeRightAfterTheImport(@TempDir Path folder)
      throws Exception {
    StoppedJob job = Fixtures.open("bundle-output");
    String location = "--checkpointLocation=" + folder;
    assertThatThrownBy(() -> job.finishOnStrobe(location, "--argument=broken"))
        .hasStackTraceContaining("It is broken");
    Folders.delete(job.savepoint());

    assertThatThrownBy(() -> job.finishOnStrobe(location, "--argument=renamed"))
        .hasMessageContainingAll("Batch [in flight: out0]", "no owner");
    job.assertFinishesOnStrobe(
        location,
        "--argument=renamed",
        "--transformNameMapping={\"Batch\":\"Collect\"}",
        "--parallelism=5");
  }

  @Test
  void viewsMoveWithTheElementsThatWaitForThem() throws Exception {
    Fixtures.open("side-inputs").assertFinishesOnStrobe();
  }

  @Test
  void temporaryFilesAndOpenWindowsOfAWriteWithoutAShardCountMove() throws Exception {
    Fixtures.open("unsharded-files").assertFinishesOnStrobe();
  }
}

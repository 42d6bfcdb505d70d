package dev.strobe.flinktests;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.strobe.flinktests.scenarios.StableCalls;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Side inputs, waiting elements and file writes, from each line of Flink. */
class WaitingElementsMatrix {
  /** Bundles end only by their size, so the savepoint finds most of them open. */
  private static final String[] OPEN_BUNDLES = {
    "--maxBundleTimeMills=3600000", "--maxBundleSize=7"
  };

  private static final String BALANCED = "--autoBalanceWriteFilesShardingEnabled=true";

  @ParameterizedTest
  @EnumSource
  void bundleOutput(FlinkLine line) throws Exception {
    StoppedJob.onFlink(setup("BundleOutput", line).with(OPEN_BUNDLES)).assertFinishesOnStrobe();
  }

  @ParameterizedTest
  @EnumSource
  void sideInputs(FlinkLine line) throws Exception {
    StoppedJob job = StoppedJob.onFlink(setup("SideInputViews", line));

    assertThatThrownBy(() -> job.finishOnStrobe("--argument=added"))
        .hasMessageContainingAll("View of Added", "would be empty");
    job.assertFinishesOnStrobe("--acceptChange=Bounded:viewOrder");
  }

  @ParameterizedTest
  @EnumSource
  void stableInput(FlinkLine line) throws Exception {
    Setup setup = setup("StableCalls", line).with("--checkpointingInterval=1500");
    StoppedJob job = StoppedJob.onFlink(setup, List.of("calls|" + StableCalls.CALLS));
    job.assertFinishesOnStrobe();
  }

  @ParameterizedTest
  @EnumSource
  void filesWithAndWithoutAShardCount(FlinkLine line) throws Exception {
    List<String> lines = StoppedJob.uninterrupted(setup("FileWrites", line));
    for (String kind : List.of("sharded,early", "early", "dynamic")) {
      Setup setup = setup("FileWrites", line).with("argument=" + kind).with(OPEN_BUNDLES);
      StoppedJob.onFlink(setup, lines).assertFinishesOnStrobe();
    }
  }

  @ParameterizedTest
  @EnumSource
  void filesWithBalancedShards(FlinkLine line) throws Exception {
    List<String> lines = StoppedJob.uninterrupted(setup("FileWrites", line));
    for (String kind : List.of("sharded,early,generic", "sharded,dynamic")) {
      StoppedJob.onFlink(setup("FileWrites", line).with("argument=" + kind, BALANCED), lines)
          .assertFinishesOnStrobe();
    }
  }

  @Test
  void filesThatCouldBeOverwrittenAreRefusedUntilTheWriteHasFlinksShardCount() throws Exception {
    Setup setup = Setup.of("FileWrites", "line=1.19-2.70", "argument=dynamic,early");
    StoppedJob job = StoppedJob.onFlink(setup);

    assertThatThrownBy(job::finishOnStrobe).hasMessageContainingAll("Write/", "withNumShards(N)");
    job.assertFinishesOnStrobe("--argument=dynamic,early,sharded");
  }

  private static Setup setup(String scenario, FlinkLine line) {
    return Setup.of(
        scenario,
        "line=" + line,
        line.toString().endsWith("2.62") || line.toString().startsWith("1.20")
            ? "backend=heap"
            : "backend=rocksdb");
  }
}

package dev.strobe.flinktests;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** {@link SourcesTest} with new savepoints of each line. */
class SourcesMatrix {
  @ParameterizedTest
  @EnumSource
  void inputsGoOn(FlinkLine line) throws Exception {
    assertGoesOn(line, "backend=rocksdb");
  }

  @ParameterizedTest
  @EnumSource
  void readsInSplittableDoFnsGoOn(FlinkLine line) throws Exception {
    assertGoesOn(line, "--experiments=use_sdf_read");
  }

  @ParameterizedTest
  @EnumSource
  void inputsWhoseTasksHaveFinishedDoNotRunAgain(FlinkLine line) throws Exception {
    StoppedJob.onFlink(
            Setup.of(
                "FinishedInputs",
                "line=" + line,
                "--shutdownSourcesAfterIdleMs=0",
                "--checkpointingInterval=100"))
        .assertFinishesOnStrobe();
  }

  @ParameterizedTest
  @EnumSource
  void aBoundedReadInTheMiddleRepeatsOnlyIfThatIsAccepted(FlinkLine line) throws Exception {
    StoppedJob job =
        StoppedJob.onFlink(
            Setup.of("SlowBoundedRead", "line=" + line, "stop=flowing", "--maxParallelism=8"));

    assertThatThrownBy(() -> job.finishOnStrobe("--streaming"))
        .hasMessageContainingAll("\"Range/", "in the middle");
    job.assertFinishesOnStrobe("--streaming", "--acceptRepeatedInput");
  }

  private static void assertGoesOn(FlinkLine line, String... words) throws Exception {
    Setup setup = Setup.of("SourceKinds", "line=" + line, "stop=flowing").with(words);
    SourcesTest.assertGoesOn(StoppedJob.onFlink(setup), List.of());
  }
}

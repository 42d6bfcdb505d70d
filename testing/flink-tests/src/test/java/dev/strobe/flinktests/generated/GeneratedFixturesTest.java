package dev.strobe.flinktests.generated;

import static org.assertj.core.api.Assertions.assertThat;

import dev.strobe.flinktests.Fixtures;
import dev.strobe.flinktests.FlinkLine;
import dev.strobe.flinktests.StoppedJob;
import java.io.IOException;
import java.util.Arrays;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Finishes a small generated pipeline from each line and backend. Together they have each step. */
class GeneratedFixturesTest {
  static Stream<String> fixtures() {
    return Arrays.stream(FlinkLine.values())
        .flatMap(
            line -> Stream.of("heap", "rocksdb").map(each -> "generated/" + line + "-" + each));
  }

  @ParameterizedTest
  @MethodSource("fixtures")
  void finishesOnStrobe(String name) throws IOException, InterruptedException {
    StoppedJob job = Fixtures.open(name);
    GeneratedRuns.assertFinishesOnStrobe(
        job, "--executionMode=" + (job.setup().seed() % 3 == 0 ? "MICRO_BATCH" : "REAL_TIME"));
  }

  @Test
  void theFixturesHoldEachKindOfState() throws IOException {
    Census census = new Census();
    for (String name : fixtures().toList()) {
      census.add(Fixtures.open(name));
    }
    assertThat(census.missing()).isEmpty();
  }
}

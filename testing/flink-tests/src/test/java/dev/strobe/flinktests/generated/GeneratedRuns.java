package dev.strobe.flinktests.generated;

import static org.assertj.core.api.Assertions.assertThat;

import dev.strobe.flinktests.StoppedJob;
import java.io.IOException;
import java.util.List;

/** Finishes generated pipelines on Strobe. */
final class GeneratedRuns {
  private GeneratedRuns() {}

  static void assertFinishesOnStrobe(StoppedJob job, String... options)
      throws IOException, InterruptedException {
    List<String> after = job.finishOnStrobe(options);
    job.assertCompletedBy(after);
    assertThat(after)
        .as("panes of windows without elements, which the comparison forgives only Flink")
        .noneMatch(line -> line.contains("=[]|") && line.endsWith(Comparison.ONLY_PANE));
  }
}

package dev.strobe.clustertests;

import static org.assertj.core.api.Assertions.assertThat;

import dev.strobe.runner.ExecutionMode;
import dev.strobe.testing.ConsoleApi;
import dev.strobe.testing.Job;
import java.nio.file.Path;
import java.util.concurrent.locks.LockSupport;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.io.GenerateSequence;
import org.apache.beam.sdk.transforms.Count;
import org.apache.beam.sdk.transforms.MapElements;
import org.apache.beam.sdk.transforms.windowing.FixedWindows;
import org.apache.beam.sdk.transforms.windowing.Window;
import org.apache.beam.sdk.values.TypeDescriptors;
import org.joda.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The driver's console gets time, keys, stacks and samples from the executors. */
class InsideOnSparkTest {
  @Test
  void theConsoleLooksIntoTheExecutorsTasks(@TempDir Path checkpoint) throws Exception {
    ConsoleApi api = ConsoleApi.onFreePort();
    Pipeline pipeline =
        Job.pipeline(
            ExecutionMode.MICRO_BATCH,
            api.options(
                "--cluster=local[4]",
                "--parallelism=1",
                "--epochMillis=250",
                "--checkpointLocation=" + checkpoint));
    pipeline
        .apply(GenerateSequence.from(0).withRate(100, Duration.standardSeconds(1)))
        .apply("Slow", MapElements.into(TypeDescriptors.strings()).via(InsideOnSparkTest::lookUp))
        .apply(Window.into(FixedWindows.of(Duration.millis(200))))
        .apply("Count", Count.perElement());

    try (Job job = Job.startOnCluster(pipeline)) {
      job.eventually(
          () -> {
            assertThat(api.transform("Slow").at("/figures/timeShare").asDouble()).isPositive();
            assertThat(api.get("hot-keys").at("/0/keys/0/key").asText()).isEqualTo("hot");
          });
      job.eventually(
          () -> assertThat(api.post("flame", "seconds", "1").toString()).contains("Test.lookUp"));
      job.eventually(
          () ->
              assertThat(
                      api.post("sample", "step", "Count", "count", "1").at("/0/value/key").asText())
                  .isEqualTo("hot"));
    }
  }

  private static String lookUp(long number) {
    LockSupport.parkNanos(2_000_000);
    return "hot";
  }
}

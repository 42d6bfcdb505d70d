package dev.strobe.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.strobe.runner.StrobeRunner;
import java.nio.file.Path;
import java.util.List;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.io.GenerateSequence;
import org.apache.beam.sdk.options.PipelineOptionsFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AutoscaleOptionTest {
  private static final GenerateSequence STREAM = GenerateSequence.from(0);
  private static final String LOCAL = "--cluster=local[2]";

  @TempDir Path folder;

  @Test
  void aBadRangeIsRefused() {
    for (String range : List.of("3", "0:2", "3:2", "1:5000", "a:b", "1:2:3")) {
      assertRefused(
          "--autoscale=" + range + " is not valid", STREAM, "--autoscale=" + range, LOCAL);
    }
  }

  @Test
  void aJobThatCannotAutoscaleIsRefused() {
    String location = "--checkpointLocation=" + folder.resolve("checkpoint");
    assertRefused("an embedded job has none", STREAM, "--autoscale=1:2", location);
    assertRefused("needs a --checkpointLocation", STREAM, "--autoscale=1:2", LOCAL);
    assertRefused("the master local[2] cannot", STREAM, "--autoscale=1:2", LOCAL, location);
    assertRefused("is for streaming jobs", STREAM.to(3), "--autoscale=1:2", LOCAL, location);
    assertThat(folder).isEmptyDirectory();
  }

  private static void assertRefused(String message, GenerateSequence input, String... arguments) {
    var options = PipelineOptionsFactory.fromArgs(arguments).create();
    options.setRunner(StrobeRunner.class);
    assertThatThrownBy(
            () -> {
              Pipeline pipeline = Pipeline.create(options);
              pipeline.apply(input);
              pipeline.run();
            })
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining(message);
  }
}

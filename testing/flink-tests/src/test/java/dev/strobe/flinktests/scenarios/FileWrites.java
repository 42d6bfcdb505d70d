package dev.strobe.flinktests.scenarios;

import dev.strobe.flinktests.Results;
import dev.strobe.flinktests.Scenario;
import dev.strobe.flinktests.ScenarioOptions;
import dev.strobe.flinktests.Script;
import java.util.List;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.coders.StringUtf8Coder;
import org.apache.beam.sdk.io.FileIO;
import org.apache.beam.sdk.io.TextIO;
import org.apache.beam.sdk.transforms.MapElements;
import org.apache.beam.sdk.transforms.windowing.AfterPane;
import org.apache.beam.sdk.transforms.windowing.AfterWatermark;
import org.apache.beam.sdk.transforms.windowing.FixedWindows;
import org.apache.beam.sdk.transforms.windowing.Window;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.TypeDescriptors;
import org.joda.time.Duration;

/**
 * Windowed files. The argument has any of the words "sharded", "early", "generic" and "dynamic".
 */
public final class FileWrites implements Scenario {
  @Override
  public void build(Pipeline pipeline, ScenarioOptions options) {
    String argument = options.getArgument();
    int shards = argument.contains("sharded") ? 4 : 0;
    Window<String> window = Window.into(FixedWindows.of(Duration.millis(500)));
    PCollection<String> lines =
        Script.random(options.getSeed(), 2, 3, 200)
            .read(pipeline, "Read")
            .apply("Format", MapElements.into(TypeDescriptors.strings()).via(Results::text))
            .apply(
                "Window",
                argument.contains("early")
                    ? window
                        .triggering(
                            AfterWatermark.pastEndOfWindow()
                                .withEarlyFirings(AfterPane.elementCountAtLeast(2)))
                        .withAllowedLateness(Duration.ZERO)
                        .discardingFiredPanes()
                    : window);
    if (argument.contains("dynamic")) {
      lines.apply(
          "Write",
          FileIO.<String, String>writeDynamic()
              .by(line -> line.substring(0, 2))
              .withDestinationCoder(StringUtf8Coder.of())
              .via(TextIO.sink())
              .to(options.getFilesFolder())
              .withNaming(key -> FileIO.Write.defaultNaming(key, ".txt"))
              .withNumShards(shards));
    } else if (argument.contains("generic")) {
      lines.apply(
          "Write",
          FileIO.<String>write()
              .via(TextIO.sink())
              .to(options.getFilesFolder())
              .withNumShards(shards));
    } else {
      lines.apply(
          "Write",
          TextIO.write()
              .to(options.getFilesFolder() + "/part")
              .withWindowedWrites()
              .withNumShards(shards));
    }
  }

  /** Shards are chosen at random, so only the lines count. */
  @Override
  public List<String> comparable(List<String> output) {
    return output.stream().map(line -> line.substring(0, line.lastIndexOf('|'))).toList();
  }
}

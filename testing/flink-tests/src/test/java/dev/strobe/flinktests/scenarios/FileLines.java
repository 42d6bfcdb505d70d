package dev.strobe.flinktests.scenarios;

import dev.strobe.flinktests.Results;
import dev.strobe.flinktests.Scenario;
import dev.strobe.flinktests.ScenarioOptions;
import dev.strobe.flinktests.Script;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.io.TextIO;
import org.apache.beam.sdk.transforms.MapElements;
import org.apache.beam.sdk.values.TypeDescriptors;

/** Reads files whose names come from a stream. Flink is told to stop in the middle of the first. */
public final class FileLines implements Scenario {
  private static final int LINES = 300;

  @Override
  @SuppressWarnings("deprecation") // Jobs on Flink use readAll.
  public void build(Pipeline pipeline, ScenarioOptions options) {
    // Files with such a name do not count as output.
    String prefix = options.getFilesFolder() + "/.temp-input-";
    List.of("a", "b", "c").forEach(name -> write(Path.of(prefix + name), name));
    Results.record(
        "lines",
        new Script(1)
            .add("a", 0, 100)
            .add("b", 0, 200)
            .stop()
            .add("c", 0, 300)
            .read(pipeline, "Read")
            .apply(
                "Name",
                MapElements.into(TypeDescriptors.strings()).via(pair -> prefix + pair.getKey()))
            .apply("Lines", TextIO.readAll())
            .apply("Slowly", MapElements.into(TypeDescriptors.strings()).via(FileLines::slowly)));
  }

  @Override
  public boolean readyToStop(List<String> output) {
    return !output.isEmpty();
  }

  /** A reshuffle's panes differ among runners. */
  @Override
  public List<String> comparable(List<String> output) {
    return output.stream().map(line -> line.substring(0, line.lastIndexOf('|'))).toList();
  }

  private static String slowly(String line) {
    LockSupport.parkNanos(2_000_000);
    return line;
  }

  private static void write(Path file, String name) {
    try {
      Files.createDirectories(file.getParent());
      Files.write(file, IntStream.range(0, LINES).mapToObj(line -> name + line).toList());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}

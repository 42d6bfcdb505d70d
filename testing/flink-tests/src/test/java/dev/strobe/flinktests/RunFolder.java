package dev.strobe.flinktests;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.beam.sdk.options.PipelineOptions;

/** The files through which one run's tasks talk to each other and to the test, in any JVM. */
public record RunFolder(Path path) {
  /** The signal that all tasks run, before which a script does not begin. */
  static final String STARTED = "started";

  public static RunFolder of(PipelineOptions options) {
    return new RunFolder(Path.of(options.as(ScenarioOptions.class).getRunFolder()));
  }

  /** Called while the pipeline is built: Flink will not stop before {@link #reachStop}. */
  public void expectAtStop(String name) {
    append("expected", name);
  }

  public void reachStop(String name) {
    append("reached", name);
  }

  boolean allAtStop() {
    return lines("reached").containsAll(lines("expected"));
  }

  public void signal(String name) {
    append(signalFile(name), "");
  }

  public boolean signalled(String name) {
    return Files.exists(path.resolve(signalFile(name)));
  }

  private static String signalFile(String name) {
    return "signal-" + URLEncoder.encode(name, UTF_8);
  }

  public void record(String result) {
    append("results", result);
    if (!FlinkTask.isPastSavepoint()) {
      append("saved-results", result);
    }
  }

  /** The results that the savepoint knows of. */
  List<String> savedResults() {
    return lines("saved-results");
  }

  List<String> results() {
    return lines("results");
  }

  private void append(String file, String line) {
    try {
      synchronized (RunFolder.class) {
        Files.writeString(path.resolve(file), line + "\n", CREATE, APPEND);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private List<String> lines(String file) {
    try {
      // Or a line that is being written would be cut short.
      synchronized (RunFolder.class) {
        return Files.exists(path.resolve(file))
            ? Files.readAllLines(path.resolve(file))
            : List.of();
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}

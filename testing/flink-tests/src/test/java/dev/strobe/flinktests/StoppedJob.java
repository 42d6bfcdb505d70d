package dev.strobe.flinktests;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.strobe.flinktests.ScenarioOptions.Stop;
import dev.strobe.localkafka.broker.Folders;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.PipelineResult;
import org.joda.time.Duration;

/** A folder with a savepoint, Flink's output up to it, and the output of an uninterrupted run. */
public record StoppedJob(Path folder) {
  /** Savepoints hold the paths of unfinished files, so these are the same on every machine. */
  private static final Path FILES = Path.of("/tmp/strobe-flink-tests");

  /** Runs the scenario on Flink twice: to its end, and to its stop point. */
  public static StoppedJob onFlink(Setup setup) throws IOException, InterruptedException {
    return onFlink(
        setup, Scenarios.named(setup.scenario()).ends() ? uninterrupted(setup) : List.of());
  }

  /** Runs the scenario on Flink to its stop point. */
  public static StoppedJob onFlink(Setup setup, List<String> expected)
      throws IOException, InterruptedException {
    Path folder = Trees.temporary();
    Files.write(folder.resolve("setup"), setup.words());
    Files.write(folder.resolve("expected"), expected);
    Files.writeString(folder.resolve("id"), UUID.randomUUID().toString());
    StoppedJob stopped = new StoppedJob(folder);
    RunFolder run = new RunFolder(Trees.temporary());
    try (FlinkJob job = new FlinkJob(setup, run)) {
      job.submit(setup.stop(), stopped.files(), null);
      Trees.copy(job.stop(), stopped.savepoint());
      boolean cut = Scenarios.named(setup.scenario()).endsAtSavepoint();
      Files.write(folder.resolve("before"), cut ? run.savedResults() : run.results());
      Trees.copy(stopped.files(), folder.resolve("files"));
    } finally {
      Folders.delete(stopped.files());
    }
    return stopped;
  }

  /** The output of a run on Flink from start to end. */
  public static List<String> uninterrupted(Setup setup) throws IOException, InterruptedException {
    RunFolder run = new RunFolder(Trees.temporary());
    Path files = Trees.temporary();
    try (FlinkJob job = new FlinkJob(setup, run)) {
      job.submit(Stop.NEVER, files, null);
      job.awaitEnd();
    }
    return output(run, files);
  }

  public Path savepoint() {
    return folder.resolve("savepoint");
  }

  public Setup setup() throws IOException {
    return new Setup(Files.readAllLines(folder.resolve("setup")));
  }

  /** What Flink recorded before it stopped. */
  public List<String> before() throws IOException {
    return Files.readAllLines(folder.resolve("before"));
  }

  public List<String> expected() throws IOException {
    return Files.readAllLines(folder.resolve("expected"));
  }

  /** Asserts that Flink's output and then Strobe's are together that of the uninterrupted run. */
  public void assertFinishesOnStrobe(String... options) throws IOException, InterruptedException {
    assertCompletedBy(finishOnStrobe(options));
  }

  public void assertCompletedBy(List<String> after) throws IOException {
    Scenario scenario = Scenarios.named(setup().scenario());
    List<String> whole = new ArrayList<>(before());
    whole.addAll(after);
    List<String> missing = new ArrayList<>(scenario.comparable(expected()));
    assertThat(missing).as("the uninterrupted run's output").isNotEmpty();
    List<String> surplus = new ArrayList<>(scenario.comparable(whole));
    surplus.removeIf(missing::remove);
    if (!missing.isEmpty() || !surplus.isEmpty()) {
      throw new AssertionError(
          setup() + sample("missing", missing) + sample("unexpected", surplus));
    }
  }

  private static String sample(String what, List<String> lines) {
    List<String> first = lines.stream().sorted().limit(15).toList();
    return "\n" + lines.size() + " " + what + ":\n  " + String.join("\n  ", first);
  }

  /** Returns Strobe's output, which includes all finished files. */
  public List<String> finishOnStrobe(String... options) throws IOException, InterruptedException {
    return resume(
        run -> {
          PipelineResult result = pipeline(run, options).run();
          try {
            assertThat(result.waitUntilFinish(Duration.standardMinutes(3)))
                .as("the end on Strobe of %s", setup())
                .isEqualTo(PipelineResult.State.DONE);
          } finally {
            if (!result.getState().isTerminal()) {
              result.cancel();
            }
          }
        });
  }

  /** Shows whether a difference is Flink's own. */
  public List<String> finishOnFlink() throws IOException, InterruptedException {
    return resume(
        run -> {
          try (FlinkJob job = new FlinkJob(setup(), run)) {
            job.submit(Stop.NEVER, files(), savepoint());
            job.awaitEnd();
          }
        });
  }

  /** The pipeline for Strobe, at another parallelism and with a new checkpoint location. */
  public Pipeline pipeline(String... options) throws IOException {
    return pipeline(new RunFolder(Trees.temporary()), options);
  }

  private Pipeline pipeline(RunFolder run, String... options) throws IOException {
    run.signal(RunFolder.STARTED);
    List<String> all = setup().scenarioOptions(Stop.NEVER, run, files());
    all.add("--runner=StrobeRunner");
    all.add("--blockOnRun=false");
    all.add("--maxRestarts=0");
    // A script that settles waits for barriers.
    all.add("--epochMillis=200");
    all.add("--savepointPath=" + savepoint());
    all.add("--checkpointLocation=" + run.path().resolve("checkpoint"));
    all.add("--parallelism=" + (setup().parallelism() % 3 + 1));
    all.addAll(List.of(options));
    return Scenarios.pipeline(all.toArray(String[]::new));
  }

  private interface Run {
    void in(RunFolder run) throws IOException, InterruptedException;
  }

  private List<String> resume(Run resumed) throws IOException, InterruptedException {
    RunFolder run = new RunFolder(Trees.temporary());
    Files.createDirectories(FILES);
    // Another build may be using the same fixture.
    try (FileChannel lock = FileChannel.open(Path.of(files() + ".lock"), CREATE, WRITE)) {
      lock.lock();
      try {
        Folders.delete(files());
        Trees.copy(folder.resolve("files"), files());
        resumed.in(run);
        return output(run, files());
      } finally {
        Folders.delete(files());
      }
    }
  }

  private Path files() throws IOException {
    return FILES.resolve(Files.readString(folder.resolve("id")));
  }

  private static List<String> output(RunFolder run, Path files) throws IOException {
    List<String> output = new ArrayList<>(run.results());
    for (Path file : Trees.files(files)) {
      String name = files.relativize(file).toString();
      if (!name.contains(".temp")) {
        Files.readAllLines(file).forEach(line -> output.add("file|" + line + "|" + name));
      }
    }
    return output;
  }
}

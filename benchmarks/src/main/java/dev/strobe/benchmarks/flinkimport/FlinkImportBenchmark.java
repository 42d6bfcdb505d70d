package dev.strobe.benchmarks.flinkimport;

import dev.strobe.benchmarks.harness.Benchmark;
import dev.strobe.benchmarks.harness.Harness;
import dev.strobe.benchmarks.harness.ResultCheck;
import dev.strobe.benchmarks.job.Engine;
import dev.strobe.benchmarks.report.Formats;
import dev.strobe.benchmarks.report.ReportTable;
import dev.strobe.benchmarks.report.Samples;
import dev.strobe.benchmarks.report.Target;
import dev.strobe.state.scratch.ScratchFolder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Measures how soon a job works again from a savepoint of Flink's, on Strobe and on Flink. */
@Command(
    name = "flink-import",
    description = "Strobe's import of Flink's savepoint, against Flink's own restore.")
public final class FlinkImportBenchmark extends Benchmark {
  private static final int LARGE_HEAP_MEGABYTES = 8192;
  private static final int SMALL_HEAP_MEGABYTES = 512;

  @Option(
      names = "--megabytes",
      split = ",",
      paramLabel = "N",
      description = "The savepoints' sizes. Default: 1,1000,10000, or 20 with --quick.")
  @Nullable List<Integer> megabytes;

  @Option(
      names = "--small-heap-from",
      paramLabel = "N",
      description =
          "From this many megabytes, the heap has 512 MB and Flink's heap backend is left out. Default: ${DEFAULT-VALUE}.")
  int smallHeapFrom = 2000;

  @Option(
      names = "--value-bytes",
      paramLabel = "N",
      description = "The size of each of a key's nine values. Default: ${DEFAULT-VALUE}.")
  int valueBytes = 100;

  @Option(
      names = "--savepoints",
      paramLabel = "FOLDER",
      description = "Keep the savepoints here, and use those that an earlier run has left.")
  @Nullable Path savepoints;

  @Override
  public List<Engine> engines() {
    return List.of(Engine.STROBE, Engine.FLINK_ROCKSDB, Engine.FLINK);
  }

  @Override
  public void measure(Harness harness) throws IOException, InterruptedException {
    var table =
        new ReportTable(
            "savepoint, MB",
            "heap, MB",
            "engine",
            "seconds",
            "processor seconds",
            "peak memory, MB");
    List<Target> targets = new ArrayList<>();
    for (int size : harness.setting(megabytes, List.of(1, 1000, 10_000), List.of(20))) {
      try (var scratch = new ScratchFolder(harness.checkout().resolve("benchmarks/target"))) {
        Path folder = savepoints == null ? scratch.path() : Files.createDirectories(savepoints);
        var job = Profiles.ofSize(size * 1_000_000L, valueBytes);
        Path savepoint = folder.toAbsolutePath().resolve(job.keys() + "-keys-" + valueBytes);
        if (!Files.exists(savepoint)) {
          var make = new MakeSavepoint(job, savepoint.toString());
          harness.attempt(
              "making a savepoint of " + size + " MB",
              () -> harness.runFor(size, Engine.FLINK_ROCKSDB, Harness.HEAP_MEGABYTES, make));
        }
        if (Files.exists(savepoint)) {
          targets.add(compare(harness, job, savepoint, size >= smallHeapFrom, table));
        }
      }
    }
    harness.print("## From Flink's savepoint until the job works", table, Target.table(targets));
  }

  private Target compare(
      Harness harness, Profiles job, Path savepoint, boolean large, ReportTable table)
      throws IOException, InterruptedException {
    int heap = large ? SMALL_HEAP_MEGABYTES : LARGE_HEAP_MEGABYTES;
    Map<Engine, List<Resume.Outcome>> outcomes = new LinkedHashMap<>();
    harness.chosen(engines()).stream()
        .filter(engine -> !large || engine != Engine.FLINK)
        .forEach(engine -> outcomes.put(engine, new ArrayList<>()));
    String size = Formats.number(megabytesOf(savepoint));
    // The engines take turns, so that a change in the machine's speed affects all alike.
    for (int repeat = 0; repeat < harness.repeats(); repeat++) {
      for (Map.Entry<Engine, List<Resume.Outcome>> each : outcomes.entrySet()) {
        Engine engine = each.getKey();
        boolean checksAll = engine == Engine.STROBE && repeat == 0;
        var resume = new Resume(engine, job, savepoint.toString(), checksAll);
        harness
            .attempt(size + " MB on " + engine, () -> run(harness, resume, heap))
            .ifPresent(each.getValue()::add);
      }
    }
    Map<Engine, Samples> seconds = new LinkedHashMap<>();
    outcomes.forEach(
        (engine, runs) -> {
          Samples times = Samples.of(runs, Resume.Outcome::seconds);
          seconds.put(engine, times);
          // A large heap is touched in advance, and would hide what the engine needs.
          Samples peak = large ? Samples.of(runs, Resume.Outcome::peakMegabytes) : Samples.NONE;
          table.addRow(
              size, heap, engine, times, Samples.of(runs, Resume.Outcome::cpuSeconds), peak);
        });
    return Target.atMost(
        1,
        "time, strobe / flink-rocksdb, " + size + " MB",
        Samples.ratio(seconds, Engine.STROBE, Engine.FLINK_ROCKSDB));
  }

  private static Resume.Outcome run(Harness harness, Resume resume, int heap)
      throws IOException, InterruptedException {
    Resume.Outcome outcome = harness.run(resume.engine(), heap, resume);
    ResultCheck.require(resume.job().expectedProbes(), outcome.probes());
    ResultCheck.require(resume.job().expectedFirings(resume.checksAll()), outcome.firings());
    return outcome;
  }

  private static double megabytesOf(Path folder) throws IOException {
    try (Stream<Path> files = Files.list(folder)) {
      return files.mapToLong(file -> file.toFile().length()).sum() / 1e6;
    }
  }
}

package dev.strobe.benchmarks.takeover;

import dev.strobe.benchmarks.harness.Benchmark;
import dev.strobe.benchmarks.harness.Harness;
import dev.strobe.benchmarks.harness.MeasurementException;
import dev.strobe.benchmarks.job.Engine;
import dev.strobe.benchmarks.job.Pipelines;
import dev.strobe.benchmarks.report.Formats;
import dev.strobe.benchmarks.report.ReportTable;
import dev.strobe.benchmarks.report.Samples;
import dev.strobe.benchmarks.report.Target;
import dev.strobe.benchmarks.takeover.StrobeRescales.Rescale;
import dev.strobe.localkafka.LocalKafka;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Measures how long output stops when Strobe scales in place, and when Flink restores. */
@Command(
    name = "rescale",
    description = "The pause in output as the parallelism or mode changes, with 10 million keys.")
public final class RescaleBenchmark extends Benchmark {
  private static final List<Integer> UP_AND_DOWN = List.of(2 * Pipelines.CORES, Pipelines.CORES);

  @Option(
      names = "--keys",
      paramLabel = "N",
      description = "Default: 10 million, or 50,000 with --quick.")
  @Nullable Long keys;

  @Option(
      names = "--rate",
      paramLabel = "N",
      description = "Records a second. Default: ${DEFAULT-VALUE}.")
  int rate = 1000;

  @Override
  public List<Engine> engines() {
    return List.of(Engine.STROBE, Engine.FLINK, Engine.FLINK_ROCKSDB);
  }

  @Override
  public void measure(Harness harness) throws IOException, InterruptedException {
    long size = Math.max(harness.setting(keys, 10_000_000L, 50_000L), Ledger.HOT_KEYS + 1);
    harness.print(
        "## Rescales from parallelism %d, with %s keys"
            .formatted(Pipelines.CORES, Formats.count(size)));
    try (LocalKafka kafka = LocalKafka.start()) {
      for (Engine engine : harness.chosen(engines())) {
        Run run = new Run(harness, kafka, engine, size, rate);
        harness.attempt("rescales on " + engine, run::measure).ifPresent(harness::print);
      }
    }
  }

  private record Run(Harness harness, LocalKafka kafka, Engine engine, long keys, int rate) {
    String measure() throws IOException, InterruptedException {
      try (Traffic traffic = new Traffic(kafka, keys, rate)) {
        return engine == Engine.STROBE ? onStrobe(traffic) : onFlink(traffic);
      }
    }

    private int heapMegabytes() {
      return harness.setting(null, Harness.HEAP_MEGABYTES, 768);
    }

    private String onStrobe(Traffic traffic) throws IOException, InterruptedException {
      Map<String, List<Rescale>> byChange = new LinkedHashMap<>();
      UP_AND_DOWN.forEach(tasks -> byChange.put("parallelism=" + tasks, new ArrayList<>()));
      byChange.put("mode=micro-batch", new ArrayList<>());
      byChange.put("mode=real-time", new ArrayList<>());
      Path seed = Seed.of(harness, keys);
      try (var storage = StorageServer.start(harness, engine);
          var job = new StrobeRescales(harness, storage, seed, heapMegabytes(), traffic)) {
        job.start();
        for (int i = 0; i < harness.repeats(); i++) {
          for (var change : byChange.entrySet()) {
            change.getValue().add(job.scale(change.getKey()));
          }
        }
        job.finish();
      }
      List<Rescale> all = byChange.values().stream().flatMap(List::stream).toList();
      if (all.stream().anyMatch(each -> each.window().processedTwice() > 0)) {
        throw new MeasurementException("A rescale processed records twice");
      }
      ReportTable table = newTable("preparing", "the job's own figure for the pause");
      byChange.forEach(
          (change, runs) ->
              table.addRow(
                  engine,
                  change,
                  Samples.of(runs, each -> each.window().longestSilenceSeconds()),
                  Samples.of(runs, each -> each.window().longestWaitSeconds()),
                  Samples.of(runs, Rescale::preparingSeconds),
                  Samples.of(runs, Rescale::pauseSeconds)));
      double worst = Samples.of(all, each -> each.window().longestSilenceSeconds()).maximum();
      return table + "\n" + Target.table(List.of(Target.atMost(1, "seconds, worst pause", worst)));
    }

    private String onFlink(Traffic traffic) throws IOException, InterruptedException {
      Map<Integer, List<Traffic.Window>> byTasks = new LinkedHashMap<>();
      try (var flink = new FlinkRestarts(harness, engine, keys, heapMegabytes(), traffic)) {
        flink.start();
        for (int i = 0; i < harness.repeats(); i++) {
          for (int tasks : UP_AND_DOWN) {
            Traffic.Window window = flink.stopAndRestore(tasks).window();
            byTasks.computeIfAbsent(tasks, unused -> new ArrayList<>()).add(window);
          }
        }
        flink.finish();
      }
      ReportTable table = newTable();
      byTasks.forEach(
          (tasks, windows) ->
              table.addRow(
                  engine,
                  "stop, and restore with parallelism=" + tasks,
                  Samples.of(windows, Traffic.Window::longestSilenceSeconds),
                  Samples.of(windows, Traffic.Window::longestWaitSeconds)));
      return table.toString();
    }

    private static ReportTable newTable(String... more) {
      List<String> columns =
          new ArrayList<>(List.of("seconds without output", "longest wait of a record"));
      columns.addAll(List.of(more));
      return new ReportTable("engine", "change", columns);
    }
  }
}

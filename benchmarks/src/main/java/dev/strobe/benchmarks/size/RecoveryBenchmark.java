package dev.strobe.benchmarks.size;

import dev.strobe.benchmarks.harness.Benchmark;
import dev.strobe.benchmarks.harness.Harness;
import dev.strobe.benchmarks.job.Engine;
import dev.strobe.benchmarks.job.Pipelines;
import dev.strobe.benchmarks.report.Figures;
import dev.strobe.benchmarks.report.Samples;
import dev.strobe.benchmarks.report.Table;
import dev.strobe.benchmarks.report.Target;
import java.io.IOException;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** How long output stops when a task fails. */
@Command(
    name = "recovery",
    description = "From a task's failure until output resumes, with 1 million keys of state.")
public final class RecoveryBenchmark extends Benchmark {
  @Option(
      names = "--keys",
      paramLabel = "N",
      description = "Default: 1 million, or 50,000 with --quick.")
  @Nullable Long keys;

  @Override
  public List<Engine> engines() {
    return List.of(Engine.STROBE, Engine.STROBE_MICRO_BATCH, Engine.FLINK, Engine.FLINK_ROCKSDB);
  }

  @Override
  public void measure(Harness harness) throws IOException, InterruptedException {
    // Whole rounds for each split, so that one split has all of a key's updates, in order.
    long size =
        Math.max(1, harness.setting(keys, 1_000_000L, 50_000L) / Pipelines.CORES) * Pipelines.CORES;
    Map<Engine, Samples> seconds = new EnumMap<>(Engine.class);
    for (Engine engine : harness.chosen(engines())) {
      // Far enough apart that no engine backs off.
      var job = new TaskFailures(engine, size, harness.repeats(), harness.setting(null, 11, 2));
      seconds.put(
          engine,
          harness
              .attempt(
                  "recovery on " + engine,
                  () -> new Samples(harness.run(engine, Harness.HEAP_MEGABYTES, job)))
              .orElse(Samples.NONE));
    }
    harness.print("## Recovery from a failed task, with " + Figures.count(size) + " keys");
    var table = new Table("engine", "seconds until every task gives output again");
    seconds.forEach(table::addRow);
    harness.print(table);
    harness.print(
        Target.table(
            Stream.of(Engine.STROBE, Engine.STROBE_MICRO_BATCH)
                .map(
                    mode ->
                        Target.atMost(
                            1,
                            "seconds, worst failure, " + mode,
                            seconds.getOrDefault(mode, Samples.NONE).maximum()))
                .toList()));
  }
}

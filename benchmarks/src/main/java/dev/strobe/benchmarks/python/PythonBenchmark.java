package dev.strobe.benchmarks.python;

import static java.util.Objects.requireNonNullElse;

import dev.strobe.benchmarks.harness.Benchmark;
import dev.strobe.benchmarks.harness.Harness;
import dev.strobe.benchmarks.job.Engine;
import dev.strobe.benchmarks.report.Samples;
import dev.strobe.benchmarks.report.Table;
import dev.strobe.benchmarks.report.Target;
import java.io.IOException;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;

/** A streaming aggregation in Python, whose workers are the same on both engines. */
@CommandLine.Command(
    name = "python",
    description = "A Python streaming aggregation, against Flink's job server.")
public final class PythonBenchmark extends Benchmark {
  @CommandLine.Option(
      names = "--events",
      paramLabel = "N",
      description = "Default: 2 million, or 50,000 with --quick.")
  @Nullable Long events;

  @Override
  public List<Engine> engines() {
    return List.of(Engine.STROBE, Engine.FLINK);
  }

  @Override
  public void measure(Harness harness) throws IOException, InterruptedException {
    long size = harness.setting(events, 2_000_000L, 50_000L);
    String python = requireNonNullElse(System.getenv("BEAM_PYTHON"), "python3");
    Map<Engine, Samples> rates = new EnumMap<>(Engine.class);
    for (Engine engine : harness.chosen(engines())) {
      WindowedSums job =
          new WindowedSums(engine, python, harness.checkout().toString(), size, harness.repeats());
      harness
          .attempt(
              "windowed sums on " + engine, () -> harness.run(engine, Harness.HEAP_MEGABYTES, job))
          .ifPresent(seconds -> rates.put(engine, Samples.of(seconds, each -> size / each / 1000)));
    }
    harness.print("## Windowed sums in Python");
    Table table = new Table("engine", "thousands of events a second");
    rates.forEach(table::addRow);
    harness.print(table);
    double ratio =
        rates.getOrDefault(Engine.STROBE, Samples.NONE).median()
            / rates.getOrDefault(Engine.FLINK, Samples.NONE).median();
    harness.print(Target.table(List.of(Target.atLeast(1.5, "throughput, strobe / flink", ratio))));
  }
}

package dev.strobe.benchmarks.size;

import dev.strobe.benchmarks.harness.Agreement;
import dev.strobe.benchmarks.harness.Benchmark;
import dev.strobe.benchmarks.harness.Harness;
import dev.strobe.benchmarks.job.Digest;
import dev.strobe.benchmarks.job.Engine;
import dev.strobe.benchmarks.report.Samples;
import dev.strobe.benchmarks.report.Table;
import dev.strobe.benchmarks.report.Target;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import picocli.CommandLine.Command;

/** What it costs a job at full speed to be watched. */
@Command(name = "console", description = "Throughput with and without an open console.")
public final class ConsoleBenchmark extends Benchmark {
  /** The difference is small against the machine's noise. */
  private static final int PAIRS_PER_REPEAT = 8;

  @Override
  public List<Engine> engines() {
    return List.of(Engine.STROBE);
  }

  @Override
  public void measure(Harness harness) throws IOException, InterruptedException {
    long events = harness.setting(null, 40_000_000L, 100_000L);
    Harness.Measurement<List<ConsoleTurns.Pair>> measurement =
        () -> {
          List<ConsoleTurns.Pair> measured =
              harness.run(
                  Engine.STROBE,
                  Harness.HEAP_MEGABYTES,
                  new ConsoleTurns(events, PAIRS_PER_REPEAT * harness.repeats()));
          Digest expected = new StreamingSum().expected(events);
          measured.stream()
              .flatMap(pair -> Stream.of(pair.plain(), pair.watched()))
              .forEach(run -> Agreement.require(expected, run.digest()));
          return measured;
        };
    List<ConsoleTurns.Pair> pairs =
        harness.attempt("the sum with and without a console", measurement).orElse(List.of());
    Samples ratios = Samples.of(pairs, pair -> pair.plain().seconds() / pair.watched().seconds());
    Table table = new Table("without", "with", "with / without, in each pair");
    table.addRow(
        Samples.of(pairs, pair -> events / pair.plain().seconds() / 1000),
        Samples.of(pairs, pair -> events / pair.watched().seconds() / 1000),
        ratios);
    harness.print("## The cost of the console");
    harness.print("A streaming sum, in thousands of events a second.");
    harness.print(table);
    harness.print(
        Target.table(List.of(Target.atLeast(0.97, "throughput, with / without", ratios.median()))));
  }
}

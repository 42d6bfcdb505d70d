package dev.strobe.benchmarks.size;

import dev.strobe.benchmarks.harness.Benchmark;
import dev.strobe.benchmarks.harness.Harness;
import dev.strobe.benchmarks.harness.ResultCheck;
import dev.strobe.benchmarks.job.Digest;
import dev.strobe.benchmarks.job.Engine;
import dev.strobe.benchmarks.job.Run;
import dev.strobe.benchmarks.report.ReportTable;
import dev.strobe.benchmarks.report.Samples;
import dev.strobe.benchmarks.report.Target;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Measures how much an open console slows a job that runs at full speed. */
@Command(name = "console", description = "Throughput with and without an open console.")
public final class ConsoleBenchmark extends Benchmark {
  /** Many pairs are needed, because the difference is small against the noise. */
  private static final int PAIRS_PER_REPEAT = 4;

  private record Pair(Run plain, Run watched) {}

  @Option(names = "--events", paramLabel = "N", description = "Events in each run.")
  @Nullable Long givenEvents;

  @Override
  public List<Engine> engines() {
    return List.of(Engine.STROBE);
  }

  @Override
  public void measure(Harness harness) throws IOException, InterruptedException {
    harness.print("## The cost of the console");
    measure(harness, "A streaming sum", 0);
    measure(harness, "The sum after five steps that do nothing", 5);
  }

  private void measure(Harness harness, String workload, int maps)
      throws IOException, InterruptedException {
    long events = harness.setting(givenEvents, 40_000_000L, 100_000L);
    Harness.Measurement<List<Pair>> measurement = () -> pairsOf(harness, events, maps);
    List<Pair> pairs = harness.attempt(workload, measurement).orElse(List.of());
    Samples ratios = Samples.of(pairs, pair -> pair.plain().seconds() / pair.watched().seconds());
    ReportTable table = new ReportTable("without", "with", "with / without, in each pair");
    table.addRow(
        Samples.of(pairs, pair -> events / pair.plain().seconds() / 1000),
        Samples.of(pairs, pair -> events / pair.watched().seconds() / 1000),
        ratios);
    harness.print(workload + ", in thousands of events a second.", table);
    harness.printTargets(Target.atLeast(0.97, "throughput, with / without", ratios.median()));
  }

  /** The two kinds of run take turns, so that the machine's changes affect both alike. */
  private static List<Pair> pairsOf(Harness harness, long events, int maps)
      throws IOException, InterruptedException {
    Digest expected = new StreamingSum().expected(events);
    List<Pair> pairs = new ArrayList<>();
    while (pairs.size() < harness.setting(null, PAIRS_PER_REPEAT, 1) * harness.repeats()) {
      boolean plainFirst = pairs.size() % 2 == 0;
      Run first = harness.run(Engine.STROBE, new ConsoleRun(events, maps, !plainFirst));
      Run second = harness.run(Engine.STROBE, new ConsoleRun(events, maps, plainFirst));
      ResultCheck.require(expected, first.digest());
      ResultCheck.require(expected, second.digest());
      pairs.add(plainFirst ? new Pair(first, second) : new Pair(second, first));
    }
    return pairs;
  }
}

package dev.strobe.benchmarks.poison;

import dev.strobe.benchmarks.harness.Benchmark;
import dev.strobe.benchmarks.harness.Harness;
import dev.strobe.benchmarks.job.Engine;
import dev.strobe.benchmarks.report.ReportTable;
import dev.strobe.benchmarks.report.Samples;
import dev.strobe.benchmarks.report.Target;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Compares a job's throughput with and without poison records. */
@Command(name = "dead-letters", description = "Throughput with one bad record in 10,000.")
public final class DeadLettersBenchmark extends Benchmark {
  @Option(
      names = "--events",
      paramLabel = "N",
      description = "Records in each run. Default: 10 million.")
  @Nullable Long events;

  @Override
  public List<Engine> engines() {
    return List.of(Engine.STROBE);
  }

  @Override
  public void measure(Harness harness) throws IOException, InterruptedException {
    long size = harness.setting(events, 10_000_000L, 100_000L);
    var table =
        new ReportTable(
            "failing step", "all sound", "one bad in 10,000", "processor, sound", "processor, bad");
    List<Target> targets = new ArrayList<>();
    for (boolean stateful : List.of(false, true)) {
      String step = stateful ? "stateful" : "stateless";
      var runs = new PoisonedRuns(stateful, size, harness.repeats());
      List<SteadyState.Cost> costs =
          harness.attempt(step, () -> harness.run(Engine.STROBE, runs)).orElse(List.of());
      Samples sound = samples(costs, 0, cost -> 1e6 / cost.wallNanos());
      Samples poisoned = samples(costs, 1, cost -> 1e6 / cost.wallNanos());
      table.addRow(
          step,
          sound,
          poisoned,
          samples(costs, 0, SteadyState.Cost::processorNanos),
          samples(costs, 1, SteadyState.Cost::processorNanos));
      targets.add(
          Target.atLeast(0.5, "share of throughput, " + step, poisoned.median() / sound.median()));
    }
    harness.print(
        "## Dead letters",
        "Thousands of records a second, and processor nanoseconds for each record.",
        table,
        Target.table(targets));
  }

  private static Samples samples(
      List<SteadyState.Cost> costs, int turn, ToDoubleFunction<SteadyState.Cost> figure) {
    return new Samples(
        IntStream.range(0, costs.size())
            .filter(run -> run % 2 == turn)
            .mapToObj(run -> figure.applyAsDouble(costs.get(run)))
            .toList());
  }
}

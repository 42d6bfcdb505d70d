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
import java.util.Locale;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Compares a job's throughput with and without poison records. */
@Command(name = "dead-letters", description = "Throughput with one bad record in 10,000.")
public final class DeadLettersBenchmark extends Benchmark {
  private static final long QUICK_EVENTS = 100_000;

  enum Step {
    STATELESS,
    STATEFUL;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  @Option(
      names = "--events",
      paramLabel = "N",
      description = "Records in each stateful run. Default: 5 million.")
  @Nullable Long events;

  @Option(
      names = "--coders",
      paramLabel = "CODER",
      split = ",",
      description = "Some of ${COMPLETION-CANDIDATES}. Default: all.")
  List<PaymentFormat> formats = new ArrayList<>(List.of(PaymentFormat.values()));

  @Option(
      names = "--steps",
      paramLabel = "STEP",
      split = ",",
      description = "Some of ${COMPLETION-CANDIDATES}. Default: both.")
  List<Step> steps = new ArrayList<>(List.of(Step.values()));

  @Override
  public List<Engine> engines() {
    return List.of(Engine.STROBE);
  }

  @Override
  public void measure(Harness harness) throws IOException, InterruptedException {
    long size = harness.setting(events, 5_000_000L, QUICK_EVENTS);
    var table =
        new ReportTable(
            "failing step", "all sound", "one bad in 10,000", "processor, sound", "processor, bad");
    List<Target> targets = new ArrayList<>();
    for (PaymentFormat format : formats) {
      for (Step step : steps) {
        var runs =
            new PoisonedRuns(
                format, step == Step.STATEFUL, sizeFor(step, format, size), harness.repeats());
        targets.add(measure(harness, runs, table));
      }
    }
    harness.print(
        "## Dead letters",
        "Thousands of records a second, and processor nanoseconds for each record.",
        table,
        Target.table(targets));
  }

  /** Makes all runs last about as long, since the JVM is still compiling during a short one. */
  private static long sizeFor(Step step, PaymentFormat format, long size) {
    if (step == Step.STATELESS) {
      return 4 * size;
    }
    return format == PaymentFormat.SERIALIZABLE ? Math.max(QUICK_EVENTS, size / 10) : size;
  }

  private static Target measure(Harness harness, PoisonedRuns runs, ReportTable table)
      throws IOException, InterruptedException {
    String step = (runs.stateful() ? "stateful, " : "stateless, ") + runs.format();
    List<SteadyState.Cost> costs =
        harness.attempt(step, () -> harness.run(Engine.STROBE, runs)).orElse(List.of());
    Samples sound = samples(costs, 0, cost -> 1e6 / cost.wallNanos());
    Samples poisoned = samples(costs, 1, cost -> 1e6 / cost.wallNanos());
    Samples soundNanos = samples(costs, 0, SteadyState.Cost::processorNanos);
    Samples poisonedNanos = samples(costs, 1, SteadyState.Cost::processorNanos);
    table.addRow(step, sound, poisoned, soundNanos, poisonedNanos);
    System.err.printf(
        "  %s thousand a second sound, and %s poisoned; %s and %s processor nanoseconds%n",
        sound, poisoned, soundNanos, poisonedNanos);
    return Target.atLeast(0.5, "share of throughput, " + step, poisoned.median() / sound.median());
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

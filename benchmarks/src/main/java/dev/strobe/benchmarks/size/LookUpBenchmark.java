package dev.strobe.benchmarks.size;

import dev.strobe.benchmarks.harness.Benchmark;
import dev.strobe.benchmarks.harness.Harness;
import dev.strobe.benchmarks.job.Engine;
import dev.strobe.benchmarks.report.Formats;
import dev.strobe.benchmarks.report.ReportTable;
import dev.strobe.benchmarks.report.Samples;
import dev.strobe.benchmarks.report.Target;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Measures how long the console takes to show one key of a large state. */
@Command(
    name = "look-up",
    description = "The time to look up one of 10 million keys in the console.")
public final class LookUpBenchmark extends Benchmark {
  private static final int HEAP_MEGABYTES = 1024;

  @Option(
      names = "--keys",
      paramLabel = "N",
      description = "Default: 10 million, or 200,000 with --quick.")
  @Nullable Long keys;

  @Override
  public List<Engine> engines() {
    return List.of(Engine.STROBE, Engine.STROBE_SPARK);
  }

  @Override
  public void measure(Harness harness) throws IOException, InterruptedException {
    long count = harness.setting(keys, 10_000_000L, 200_000L);
    var table =
        new ReportTable(
            "engine",
            "first look-up, ms",
            "later ones, ms",
            "during a ranking, ms",
            "the ranking, s");
    List<Target> targets = new ArrayList<>();
    for (Engine engine : harness.chosen(engines())) {
      harness
          .attempt(
              "look-ups on " + engine,
              () -> harness.run(engine, HEAP_MEGABYTES, new KeyLookUps(engine, count)))
          .ifPresent(
              outcome -> {
                table.addRow(
                    engine,
                    Formats.number(outcome.first()),
                    Samples.of(outcome.alone(), millis -> millis),
                    Samples.of(outcome.besideRanking(), millis -> millis),
                    Formats.number(outcome.rankingSeconds()));
                targets.add(
                    Target.under(
                        100,
                        "the slowest later look-up on %s, ms".formatted(engine),
                        Collections.max(outcome.alone())));
              });
    }
    harness.print(
        "## Looking up one of " + Formats.count(count) + " keys", table, Target.table(targets));
  }
}

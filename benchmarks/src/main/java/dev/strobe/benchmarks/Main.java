package dev.strobe.benchmarks;

import dev.strobe.benchmarks.flinkimport.FlinkImportBenchmark;
import dev.strobe.benchmarks.job.Engine;
import dev.strobe.benchmarks.kafka.IdleBenchmark;
import dev.strobe.benchmarks.kafka.LatencyBenchmark;
import dev.strobe.benchmarks.kafka.SlowStorageBenchmark;
import dev.strobe.benchmarks.kafka.SparkLatencyBenchmark;
import dev.strobe.benchmarks.nexmark.BatchNexmark;
import dev.strobe.benchmarks.nexmark.Query;
import dev.strobe.benchmarks.nexmark.SparkNexmark;
import dev.strobe.benchmarks.nexmark.StreamingNexmark;
import dev.strobe.benchmarks.poison.DeadLettersBenchmark;
import dev.strobe.benchmarks.python.PythonBenchmark;
import dev.strobe.benchmarks.sinks.Sink;
import dev.strobe.benchmarks.sinks.SinkBenchmark;
import dev.strobe.benchmarks.size.ConsoleBenchmark;
import dev.strobe.benchmarks.size.EnduranceBenchmark;
import dev.strobe.benchmarks.size.LargeStateBenchmark;
import dev.strobe.benchmarks.size.LookUpBenchmark;
import dev.strobe.benchmarks.size.RecoveryBenchmark;
import dev.strobe.benchmarks.size.ScalingBenchmark;
import dev.strobe.benchmarks.size.SparkEpochsBenchmark;
import dev.strobe.benchmarks.startup.StartupBenchmark;
import dev.strobe.benchmarks.takeover.Event;
import dev.strobe.benchmarks.takeover.RescaleBenchmark;
import dev.strobe.benchmarks.takeover.TakeoverBenchmark;
import java.util.Arrays;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.TypeConversionException;

/** The entry point of {@code bin/benchmark}. Reports go to stdout, and progress to stderr. */
@Command(
    name = "bin/benchmark",
    description = "Measures Strobe against its peers. See docs/performance.md.",
    subcommands = {
      StreamingNexmark.class,
      BatchNexmark.class,
      LatencyBenchmark.class,
      SlowStorageBenchmark.class,
      LargeStateBenchmark.class,
      StartupBenchmark.class,
      IdleBenchmark.class,
      ScalingBenchmark.class,
      RecoveryBenchmark.class,
      TakeoverBenchmark.class,
      RescaleBenchmark.class,
      DeadLettersBenchmark.class,
      FlinkImportBenchmark.class,
      EnduranceBenchmark.class,
      SinkBenchmark.class,
      SparkNexmark.class,
      SparkLatencyBenchmark.class,
      SparkEpochsBenchmark.class,
      PythonBenchmark.class,
      ConsoleBenchmark.class,
      LookUpBenchmark.class,
      AllBenchmarks.class
    })
public final class Main {
  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Show this help.")
  boolean help;

  private Main() {}

  public static void main(String[] arguments) {
    System.exit(commandLine().execute(arguments));
  }

  static CommandLine commandLine() {
    return new CommandLine(new Main())
        .registerConverter(Engine.class, text -> named(text, Engine.values()))
        .registerConverter(Event.class, text -> named(text, Event.values()))
        .registerConverter(Sink.class, text -> named(text, Sink.values()))
        .registerConverter(Query.class, text -> named(text, Query.values()))
        // Every number that a benchmark takes is a size, a count or a time.
        .registerConverter(Long.class, Main::positive)
        .registerConverter(Integer.class, text -> Math.toIntExact(positive(text)))
        .registerConverter(int.class, text -> Math.toIntExact(positive(text)));
  }

  private static <T> T named(String name, T[] choices) {
    return Arrays.stream(choices)
        .filter(choice -> choice.toString().equals(name))
        .findFirst()
        .orElseThrow(
            () ->
                new TypeConversionException(
                    "'" + name + "' is not one of " + Arrays.toString(choices)));
  }

  private static long positive(String text) {
    if (!text.matches("[1-9][0-9]{0,17}")) {
      throw new TypeConversionException("'" + text + "' is not a positive whole number");
    }
    return Long.parseLong(text);
  }
}

package dev.strobe.benchmarks;

import dev.strobe.benchmarks.flinkimport.FlinkImportBenchmark;
import dev.strobe.benchmarks.harness.Benchmark;
import dev.strobe.benchmarks.harness.Harness;
import dev.strobe.benchmarks.job.Engine;
import dev.strobe.benchmarks.kafka.IdleBenchmark;
import dev.strobe.benchmarks.kafka.LatencyBenchmark;
import dev.strobe.benchmarks.kafka.SlowStorageBenchmark;
import dev.strobe.benchmarks.kafka.SparkLatencyBenchmark;
import dev.strobe.benchmarks.nexmark.BatchNexmark;
import dev.strobe.benchmarks.nexmark.SparkNexmark;
import dev.strobe.benchmarks.nexmark.StreamingNexmark;
import dev.strobe.benchmarks.poison.DeadLettersBenchmark;
import dev.strobe.benchmarks.python.PythonBenchmark;
import dev.strobe.benchmarks.sinks.SinkBenchmark;
import dev.strobe.benchmarks.size.ConsoleBenchmark;
import dev.strobe.benchmarks.size.EnduranceBenchmark;
import dev.strobe.benchmarks.size.LargeStateBenchmark;
import dev.strobe.benchmarks.size.LookUpBenchmark;
import dev.strobe.benchmarks.size.RecoveryBenchmark;
import dev.strobe.benchmarks.size.ScalingBenchmark;
import dev.strobe.benchmarks.size.SparkEpochsBenchmark;
import dev.strobe.benchmarks.startup.StartupBenchmark;
import dev.strobe.benchmarks.takeover.RescaleBenchmark;
import dev.strobe.benchmarks.takeover.TakeoverBenchmark;
import java.io.IOException;
import java.util.List;
import picocli.CommandLine.Command;

/** Runs every benchmark at its default size, and prints one report. */
@Command(name = "all", description = "Every benchmark, one after another.")
final class AllBenchmarks extends Benchmark {
  private final List<Benchmark> benchmarks =
      List.of(
          new StreamingNexmark(),
          new BatchNexmark(),
          new LatencyBenchmark(),
          new SlowStorageBenchmark(),
          new LargeStateBenchmark(),
          new StartupBenchmark(),
          new IdleBenchmark(),
          new ScalingBenchmark(),
          new RecoveryBenchmark(),
          new TakeoverBenchmark(),
          new RescaleBenchmark(),
          new DeadLettersBenchmark(),
          new FlinkImportBenchmark(),
          new EnduranceBenchmark(),
          new SinkBenchmark(),
          new ConsoleBenchmark(),
          new LookUpBenchmark(),
          new SparkNexmark(),
          new SparkLatencyBenchmark(),
          new SparkEpochsBenchmark(),
          new PythonBenchmark());

  @Override
  public List<Engine> engines() {
    return List.of(Engine.values());
  }

  @Override
  public void measure(Harness harness) throws IOException, InterruptedException {
    for (Benchmark benchmark : benchmarks) {
      if (!harness.chosen(benchmark.engines()).isEmpty()) {
        benchmark.measure(harness);
      }
    }
  }
}

package dev.strobe.benchmarks.kafka;

import dev.strobe.benchmarks.harness.Harness;
import dev.strobe.benchmarks.job.Engine;
import dev.strobe.benchmarks.report.Figures;
import dev.strobe.localkafka.LocalKafka;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** How long traffic lasts, for the benchmarks that measure latency. */
final class Load {
  @Option(
      names = "--warm-up",
      paramLabel = "SECONDS",
      description = "Traffic before measuring. Default: 60, or 3 with --quick.")
  @Nullable Integer warmUpSeconds;

  @Option(
      names = "--duration",
      paramLabel = "SECONDS",
      description = "The length of each repeat. Default: 10, or 3 with --quick.")
  @Nullable Integer periodSeconds;

  String describe(Harness harness) {
    return "%s records a second, in periods of %d s after %d s of warm-up."
        .formatted(Figures.count(Relay.RECORDS_PER_SECOND), period(harness), warmUp(harness));
  }

  /** Measures those of the engines that the user chose, one after another. */
  Latencies measure(Harness harness, LocalKafka kafka, Operation operation, List<Engine> engines)
      throws IOException, InterruptedException {
    Map<Engine, List<Histogram>> periods = new LinkedHashMap<>();
    for (Engine engine : harness.chosen(engines)) {
      Harness.Measurement<List<Histogram>> measurement =
          () -> {
            try (var relay = new Relay(harness, kafka, engine, operation)) {
              return relay.load(warmUp(harness), harness.repeats(), period(harness));
            }
          };
      periods.put(
          engine, harness.attempt(operation + " on " + engine, measurement).orElse(List.of()));
    }
    return new Latencies(periods);
  }

  private int warmUp(Harness harness) {
    return harness.setting(warmUpSeconds, 60, 3);
  }

  private int period(Harness harness) {
    return harness.setting(periodSeconds, 10, 3);
  }
}

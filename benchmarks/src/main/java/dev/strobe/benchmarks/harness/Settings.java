package dev.strobe.benchmarks.harness;

import dev.strobe.benchmarks.job.Engine;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that every benchmark takes. */
public final class Settings {
  @Option(
      names = "--engines",
      split = ",",
      paramLabel = "ENGINE",
      description = "Measure only these.")
  List<Engine> engines = new ArrayList<>();

  @Option(
      names = "--repeats",
      paramLabel = "N",
      description = "Measurements of each figure. Default: 3, or 1 with --quick.")
  @Nullable Integer repeats;

  @Option(
      names = "--quick",
      description = "Small sizes and short times: a check that all works, not a measurement.")
  boolean quick;

  @Option(
      names = "--jvm-flags",
      split = "\\s+",
      splitSynopsisLabel = " ",
      paramLabel = "FLAG",
      description = "More flags for every engine's JVM, separated by spaces.")
  List<String> jvmFlags = new ArrayList<>();

  @Option(
      names = "--timeout",
      paramLabel = "SECONDS",
      description = "How long to wait for one JVM. Default: ${DEFAULT-VALUE}.")
  int timeoutSeconds = 1200;

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Show this help.")
  boolean help;
}

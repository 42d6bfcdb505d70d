package dev.strobe.validation.support;

import dev.strobe.runner.StrobeOptions;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.beam.sdk.options.PipelineOptionsFactory;

/** The command line of a test's pipeline. */
public final class RunnerArguments {
  /** The system property that swaps Strobe for Beam's direct runner, to check the tests. */
  static final String DIRECT_RUNNER = "directRunner";

  /** The system property with options for every pipeline, separated by spaces. */
  static final String EXTRA_OPTIONS = "pipelineOptions";

  private RunnerArguments() {}

  /**
   * Returns the runner, two tasks per stage, and the options. Of two with one name, the last wins.
   */
  public static String[] of(String runner, List<String> options) {
    Map<String, String> byName = new LinkedHashMap<>();
    Stream.of(List.of("--runner=" + choose(runner), "--parallelism=2"), options, extraOptions())
        .flatMap(List::stream)
        .forEach(option -> byName.put(option.split("=", 2)[0], option));
    return byName.values().toArray(String[]::new);
  }

  static boolean isDirectRunner() {
    return Boolean.getBoolean(DIRECT_RUNNER);
  }

  private static String choose(String runner) {
    if (!isDirectRunner()) {
      return runner;
    }
    PipelineOptionsFactory.register(StrobeOptions.class);
    return "DirectRunner";
  }

  private static List<String> extraOptions() {
    return Arrays.stream(System.getProperty(EXTRA_OPTIONS, "").split("\\s+", -1))
        .filter(option -> !option.isEmpty())
        .toList();
  }
}

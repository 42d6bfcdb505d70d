package dev.strobe.flinktests;

import static dev.strobe.testing.Timeouts.awaitProcesses;

import java.io.IOException;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.beam.sdk.PipelineResult;

/** Goes on with a job that never ends, until its output is enough. */
final class EndlessRun {
  private EndlessRun() {}

  /** Returns Flink's output and then Strobe's. */
  static List<String> until(StoppedJob job, Predicate<List<String>> enough, String... options)
      throws IOException {
    RunFolder run = new RunFolder(Trees.temporary());
    String[] all =
        Stream.concat(Stream.of(options), Stream.of("--runFolder=" + run.path()))
            .toArray(String[]::new);
    List<String> before = job.before();
    Supplier<List<String>> output =
        () -> Stream.concat(before.stream(), run.results().stream()).toList();
    PipelineResult result = job.pipeline(all).run();
    try {
      awaitProcesses().until(() -> result.getState().isTerminal() || enough.test(output.get()));
      if (result.getState().isTerminal()) {
        result.waitUntilFinish();
      }
    } finally {
      if (!result.getState().isTerminal()) {
        result.cancel();
      }
    }
    return output.get();
  }

  /** The sorted numbers that were recorded under a name. */
  static List<Long> numbers(List<String> output, String name) {
    return output.stream()
        .filter(line -> line.startsWith(name + "|"))
        .map(line -> Long.valueOf(line.split("\\|", -1)[1]))
        .sorted()
        .toList();
  }

  static List<Long> upTo(long end) {
    return LongStream.range(0, end).boxed().toList();
  }
}

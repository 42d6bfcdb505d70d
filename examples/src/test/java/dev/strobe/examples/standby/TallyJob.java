package dev.strobe.examples.standby;

import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.io.GenerateSequence;
import org.apache.beam.sdk.options.PipelineOptionsFactory;
import org.apache.beam.sdk.state.StateSpec;
import org.apache.beam.sdk.state.StateSpecs;
import org.apache.beam.sdk.state.ValueState;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.transforms.WithKeys;
import org.apache.beam.sdk.values.KV;
import org.joda.time.Duration;

/**
 * Counts an endless sequence in its state, and appends a line to a file for each call. Its
 * arguments are that file, the name of this process, and the pipeline's options.
 */
final class TallyJob {
  /** A line of the file. */
  record Call(String process, long number, long count, long millis) {
    static Call parse(String line) {
      String[] parts = line.split(" ", -1);
      return new Call(
          parts[0], Long.parseLong(parts[1]), Long.parseLong(parts[2]), Long.parseLong(parts[3]));
    }
  }

  static final String SET_UP = "The DoFn is set up";

  private TallyJob() {}

  public static void main(String[] args) {
    Pipeline pipeline =
        Pipeline.create(
            PipelineOptionsFactory.fromArgs(Arrays.copyOfRange(args, 2, args.length)).create());
    pipeline
        .apply(GenerateSequence.from(0).withRate(1, Duration.millis(5)))
        .apply(WithKeys.of("all"))
        .apply("Tally", ParDo.of(new TallyFn(args[0], args[1])));
    System.out.println("Ended as " + pipeline.run().waitUntilFinish());
  }

  static final class TallyFn extends DoFn<KV<String, Long>, Void> {
    @StateId("count")
    final StateSpec<ValueState<Long>> countSpec = StateSpecs.value();

    private final String file;
    private final String process;

    TallyFn(String file, String process) {
      this.file = file;
      this.process = process;
    }

    @Setup
    public void setUp() {
      System.out.println(SET_UP);
    }

    @ProcessElement
    public void process(@Element KV<String, Long> element, @StateId("count") ValueState<Long> count)
        throws IOException {
      count.write(requireNonNullElse(count.read(), 0L) + 1);
      String line =
          "%s %d %d %d\n"
              .formatted(process, element.getValue(), count.read(), System.currentTimeMillis());
      Files.writeString(Path.of(file), line, CREATE, APPEND);
    }
  }
}

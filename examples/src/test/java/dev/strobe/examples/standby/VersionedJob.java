package dev.strobe.examples.standby;

import dev.strobe.connector.sink.WriteToSink;
import java.nio.file.Path;
import java.util.Arrays;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.coders.RowCoder;
import org.apache.beam.sdk.io.GenerateSequence;
import org.apache.beam.sdk.options.PipelineOptionsFactory;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.state.StateSpec;
import org.apache.beam.sdk.state.StateSpecs;
import org.apache.beam.sdk.state.ValueState;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.transforms.WithKeys;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.Row;
import org.joda.time.Duration;

/**
 * The versions of a job that counts an endless sequence into a {@link Ledger}. Its arguments are
 * the version, the ledger's folder, and the pipeline's options.
 */
enum VersionedJob {
  OLD,
  /** Its count is a long, so the state is converted, and the old code cannot read that. */
  NEW,
  /** As the new one, but its {@code @Setup} throws. */
  BROKEN,
  /** Its step has another name. */
  MISFIT;

  public static void main(String[] args) {
    Pipeline pipeline =
        Pipeline.create(
            PipelineOptionsFactory.fromArgs(Arrays.copyOfRange(args, 2, args.length)).create());
    valueOf(args[0]).addTo(pipeline, Ledger.in(Path.of(args[1])));
    pipeline.run().waitUntilFinish();
  }

  void addTo(Pipeline pipeline, Ledger ledger) {
    pipeline
        .apply("Numbers", GenerateSequence.from(0).withRate(1, Duration.millis(100)))
        .apply("Key", WithKeys.of("all"))
        .apply(this == MISFIT ? "Tally" : "Count", ParDo.of(new CountFn(this)))
        .apply("Write", WriteToSink.of(ledger));
  }

  private Schema schema() {
    return Schema.of(
        Schema.Field.of("count", this == OLD ? Schema.FieldType.INT32 : Schema.FieldType.INT64));
  }

  static final class CountFn extends DoFn<KV<String, Long>, String> {
    @StateId("count")
    final StateSpec<ValueState<Row>> countSpec;

    private final VersionedJob version;

    CountFn(VersionedJob version) {
      this.version = version;
      this.countSpec = StateSpecs.value(RowCoder.of(version.schema()));
    }

    @Setup
    public void setUp() {
      if (version == BROKEN) {
        throw new IllegalStateException("This version is broken");
      }
    }

    @ProcessElement
    public void process(
        @Element KV<String, Long> element,
        @StateId("count") ValueState<Row> count,
        OutputReceiver<String> out) {
      Row stored = count.read();
      long before = stored == null ? 0 : stored.<Number>getValue("count").longValue();
      Row.Builder next = Row.withSchema(version.schema());
      count.write(
          (version == OLD ? next.addValue((int) before + 1) : next.addValue(before + 1)).build());
      out.output("%d %d %s".formatted(element.getValue(), before, version));
    }
  }
}

package dev.strobe.cli;

import java.io.Serializable;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArraySet;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.PipelineResult;
import org.apache.beam.sdk.coders.RowCoder;
import org.apache.beam.sdk.coders.SerializableCoder;
import org.apache.beam.sdk.coders.StringUtf8Coder;
import org.apache.beam.sdk.io.GenerateSequence;
import org.apache.beam.sdk.options.Default;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.options.PipelineOptionsFactory;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.state.MapState;
import org.apache.beam.sdk.state.StateSpec;
import org.apache.beam.sdk.state.StateSpecs;
import org.apache.beam.sdk.state.TimeDomain;
import org.apache.beam.sdk.state.Timer;
import org.apache.beam.sdk.state.TimerSpec;
import org.apache.beam.sdk.state.TimerSpecs;
import org.apache.beam.sdk.state.ValueState;
import org.apache.beam.sdk.transforms.Create;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.Filter;
import org.apache.beam.sdk.transforms.MapElements;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.transforms.View;
import org.apache.beam.sdk.transforms.windowing.BoundedWindow;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.PCollectionView;
import org.apache.beam.sdk.values.Row;
import org.apache.beam.sdk.values.TypeDescriptors;
import org.joda.time.Duration;

/** A job with a bug, which an option mends. Its second order has no amount. */
public final class OrdersJob {
  /** Which call fails. */
  public enum Bug {
    ELEMENT,
    TIMER,
    NONE
  }

  public interface Options extends PipelineOptions {
    @Default.Enum("NONE")
    Bug getBug();

    void setBug(Bug bug);

    /** Adds a nullable field to the state's schema. */
    boolean isWider();

    void setWider(boolean wider);
  }

  /** Has what would end a Java string or comment, start a formula or steer a terminal. */
  static final String KEY = "=1+\"é\" */ \\u000a \033[31m\n";

  /** The outputs that were committed, in order. A restart may deliver one of them again. */
  static final Set<String> TOTALS = new CopyOnWriteArraySet<>();

  record Note(String text) implements Serializable {}

  private OrdersJob() {}

  public static void main(String[] arguments) {
    start(arguments).waitUntilFinish();
  }

  static PipelineResult start(String... arguments) {
    Options options = PipelineOptionsFactory.fromArgs(arguments).as(Options.class);
    Pipeline pipeline = Pipeline.create(options);
    PCollectionView<String> unit =
        pipeline.apply("Unit", Create.of("EUR")).apply(View.asSingleton());
    pipeline
        .apply(GenerateSequence.from(0).withRate(1, Duration.millis(5)))
        .apply(Filter.lessThan(3L))
        .apply(
            MapElements.into(
                    TypeDescriptors.kvs(TypeDescriptors.strings(), TypeDescriptors.strings()))
                .via(number -> KV.of(KEY, number == 1 ? "none" : "20")))
        .apply("Total", ParDo.of(new TotalFn(options.isWider())).withSideInput("unit", unit))
        .apply("Collect", ParDo.of(new CollectFn()));
    return pipeline.run();
  }

  /** A finalization callback would not do, since a failure just after its commit skips it. */
  static final class CollectFn extends DoFn<String, Void> {
    @ProcessElement
    @RequiresStableInput
    public void process(@Element String total) {
      TOTALS.add(total);
    }
  }

  static final class TotalFn extends DoFn<KV<String, String>, String> {
    @StateId("total")
    final StateSpec<ValueState<Row>> totalSpec;

    @StateId("notes")
    final StateSpec<MapState<String, Note>> notesSpec =
        StateSpecs.map(StringUtf8Coder.of(), SerializableCoder.of(Note.class));

    @TimerId("remind")
    final TimerSpec remindSpec = TimerSpecs.timer(TimeDomain.PROCESSING_TIME);

    private final Schema schema;
    private transient Bug bug;

    TotalFn(boolean wider) {
      Schema.Builder fields = Schema.builder().addInt64Field("sum");
      schema = (wider ? fields.addNullableStringField("unit") : fields).build();
      totalSpec = StateSpecs.value(RowCoder.of(schema));
    }

    @Setup
    public void setUp(PipelineOptions options) {
      bug = options.as(Options.class).getBug();
    }

    @ProcessElement
    public void process(
        @Element KV<String, String> order,
        @SideInput("unit") String unit,
        @StateId("total") ValueState<Row> total,
        @StateId("notes") MapState<String, Note> notes,
        @TimerId("remind") Timer remind,
        BundleFinalizer finalizer,
        OutputReceiver<String> out) {
      notes.put("last", new Note(KEY + order.getValue()));
      boolean isMissing = bug != Bug.ELEMENT && order.getValue().equals("none");
      long sum =
          (total.read() == null ? 0 : total.read().getInt64("sum"))
              + (isMissing ? 1 : Long.parseLong(order.getValue()));
      total.write(Row.withSchema(schema).withFieldValue("sum", sum).build());
      remind
          .offset(bug == Bug.TIMER ? Duration.millis(1) : Duration.standardDays(1))
          .withNoOutputTimestamp()
          .setRelative();
      out.output(sum + " " + unit);
      // A replayed call must be given a finalizer too.
      finalizer.afterBundleCommit(BoundedWindow.TIMESTAMP_MAX_VALUE, () -> {});
    }

    @OnTimer("remind")
    public void onRemind(@StateId("total") ValueState<Row> total) {
      if (bug == Bug.TIMER) {
        throw new IllegalArgumentException("No reminder for " + total.read().getInt64("sum"));
      }
      total.clear();
    }
  }
}

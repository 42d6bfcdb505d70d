package dev.strobe.flinktests.scenarios;

import dev.strobe.flinktests.Results;
import dev.strobe.flinktests.Scenario;
import dev.strobe.flinktests.ScenarioOptions;
import dev.strobe.flinktests.Script;
import java.util.ArrayList;
import java.util.List;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.coders.BigEndianLongCoder;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.coders.KvCoder;
import org.apache.beam.sdk.coders.RowCoder;
import org.apache.beam.sdk.coders.VarLongCoder;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.state.BagState;
import org.apache.beam.sdk.state.StateSpec;
import org.apache.beam.sdk.state.StateSpecs;
import org.apache.beam.sdk.state.TimeDomain;
import org.apache.beam.sdk.state.Timer;
import org.apache.beam.sdk.state.TimerSpec;
import org.apache.beam.sdk.state.TimerSpecs;
import org.apache.beam.sdk.state.ValueState;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.MapElements;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.transforms.Sum;
import org.apache.beam.sdk.transforms.Values;
import org.apache.beam.sdk.transforms.windowing.BoundedWindow;
import org.apache.beam.sdk.transforms.windowing.FixedWindows;
import org.apache.beam.sdk.transforms.windowing.Window;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.Row;
import org.apache.beam.sdk.values.TypeDescriptor;
import org.joda.time.Duration;

/** A job with rows as keys and as state. Its argument names a change to its code. */
public final class ChangingState implements Scenario {
  @Override
  public void build(Pipeline pipeline, ScenarioOptions options) {
    String change = options.getArgument();
    Schema keys = schemaOf(change.equals("order") ? List.of("b", "a") : List.of("a", "b"));
    Schema notes =
        switch (change) {
          case "order" -> schemaOf(List.of("b", "a"));
          case "name" -> schemaOf(List.of("a", "c"));
          default -> schemaOf(List.of("a", "b"));
        };
    PCollection<KV<Row, Long>> input =
        new Script(1)
            .add("x", 1, 100)
            .add("y", 2, 200)
            .stop()
            .add("x", 30, 300)
            .read(pipeline, "Read")
            .apply(
                "Key",
                MapElements.into(new TypeDescriptor<KV<Row, Long>>() {})
                    .via(pair -> KV.of(rowOf(keys, pair.getKey(), "!"), pair.getValue())))
            .setCoder(KvCoder.of(RowCoder.of(keys), VarLongCoder.of()))
            .apply(
                "Window",
                Window.<KV<Row, Long>>into(
                        FixedWindows.of(Duration.standardSeconds(change.equals("size") ? 2 : 1)))
                    .withAllowedLateness(Duration.millis(change.equals("lateness") ? 5 : 0))
                    .discardingFiredPanes());
    DoFn<KV<Row, Long>, String> fn =
        switch (change) {
          case "kind" -> new OtherKinds.KeepFn();
          case "fewer" -> new Fewer.KeepFn(notes);
          case "coder" -> new Original.KeepFn(notes, BigEndianLongCoder.of());
          default -> new Original.KeepFn(notes, VarLongCoder.of());
        };
    Results.record("notes", input.apply("Keep", ParDo.of(fn)));
    Results.record("sums", input.apply("Sum", Sum.longsPerKey()).apply("Values", Values.create()));
  }

  private static Schema schemaOf(List<String> names) {
    Schema.Builder schema = Schema.builder();
    names.forEach(name -> schema.addNullableField(name, Schema.FieldType.STRING));
    return schema.build();
  }

  private static Row rowOf(Schema schema, String first, String second) {
    return Row.withSchema(schema)
        .withFieldValue("a", first)
        .withFieldValue(secondOf(schema), second)
        .build();
  }

  private static String secondOf(Schema schema) {
    return schema.hasField("b") ? "b" : "c";
  }

  private static String textOf(Row row) {
    return row.getString("a") + row.getString(secondOf(row.getSchema()));
  }

  /** Flink knows a DoFn's state by its class's name too, so each version has one of the same. */
  static final class Fewer {
    static final class KeepFn extends DoFn<KV<Row, Long>, String> {
      private static final long serialVersionUID = 1;
      private final Schema schema;

      @StateId("notes")
      final StateSpec<BagState<Row>> notesSpec;

      KeepFn(Schema schema) {
        this.schema = schema;
        this.notesSpec = StateSpecs.bag(RowCoder.of(schema));
      }

      @ProcessElement
      public void process(@Element KV<Row, Long> element, @StateId("notes") BagState<Row> notes) {
        notes.add(rowOf(schema, "n", element.getValue().toString()));
      }

      @OnWindowExpiration
      public void expire(
          @Key Row key, @StateId("notes") BagState<Row> notes, OutputReceiver<String> out) {
        List<String> texts = new ArrayList<>();
        notes.read().forEach(note -> texts.add(textOf(note)));
        out.output(textOf(key) + Results.text(texts));
      }
    }
  }

  static final class Original {
    static final class KeepFn extends DoFn<KV<Row, Long>, String> {
      private static final long serialVersionUID = 1;
      private final Fewer.KeepFn notesFn;

      @StateId("notes")
      final StateSpec<BagState<Row>> notesSpec;

      @StateId("last")
      final StateSpec<ValueState<Long>> lastSpec;

      @TimerId("end")
      final TimerSpec endSpec = TimerSpecs.timer(TimeDomain.EVENT_TIME);

      KeepFn(Schema schema, Coder<Long> numbers) {
        this.notesFn = new Fewer.KeepFn(schema);
        this.notesSpec = StateSpecs.bag(RowCoder.of(schema));
        this.lastSpec = StateSpecs.value(numbers);
      }

      @ProcessElement
      public void process(
          @Element KV<Row, Long> element,
          BoundedWindow window,
          @StateId("notes") BagState<Row> notes,
          @StateId("last") ValueState<Long> last,
          @TimerId("end") Timer end) {
        notesFn.process(element, notes);
        last.write(element.getValue());
        end.set(window.maxTimestamp());
      }

      @OnTimer("end")
      public void end() {}

      @OnWindowExpiration
      public void expire(
          @Key Row key, @StateId("notes") BagState<Row> notes, OutputReceiver<String> out) {
        notesFn.expire(key, notes, out);
      }
    }
  }

  static final class OtherKinds {
    static final class KeepFn extends DoFn<KV<Row, Long>, String> {
      private static final long serialVersionUID = 1;

      @StateId("last")
      final StateSpec<BagState<Long>> lastSpec = StateSpecs.bag(VarLongCoder.of());

      @TimerId("end")
      final TimerSpec endSpec = TimerSpecs.timer(TimeDomain.PROCESSING_TIME);

      @ProcessElement
      public void process() {}

      @OnTimer("end")
      public void end() {}
    }
  }
}

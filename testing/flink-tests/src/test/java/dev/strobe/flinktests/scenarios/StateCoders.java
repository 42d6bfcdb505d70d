package dev.strobe.flinktests.scenarios;

import dev.strobe.flinktests.Results;
import dev.strobe.flinktests.Scenario;
import dev.strobe.flinktests.ScenarioOptions;
import dev.strobe.flinktests.Script;
import java.math.BigDecimal;
import java.time.DayOfWeek;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.coders.CannotProvideCoderException;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.coders.RowCoder;
import org.apache.beam.sdk.coders.SerializableCoder;
import org.apache.beam.sdk.coders.VarLongCoder;
import org.apache.beam.sdk.schemas.JavaFieldSchema;
import org.apache.beam.sdk.schemas.NoSuchSchemaException;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.schemas.annotations.DefaultSchema;
import org.apache.beam.sdk.schemas.logicaltypes.FixedPrecisionNumeric;
import org.apache.beam.sdk.schemas.logicaltypes.SqlTypes;
import org.apache.beam.sdk.state.BagState;
import org.apache.beam.sdk.state.CombiningState;
import org.apache.beam.sdk.state.StateSpec;
import org.apache.beam.sdk.state.StateSpecs;
import org.apache.beam.sdk.transforms.ApproximateQuantiles.ApproximateQuantilesCombineFn;
import org.apache.beam.sdk.transforms.Combine.CombineFn;
import org.apache.beam.sdk.transforms.Count;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.Max;
import org.apache.beam.sdk.transforms.Mean;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.transforms.SerializableFunction;
import org.apache.beam.sdk.transforms.Top;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.Row;
import org.joda.time.Instant;

/** State with the coders whose serialized forms differ most between versions of Beam. */
public final class StateCoders implements Scenario {
  /** A class whose schema Beam infers. */
  @DefaultSchema(JavaFieldSchema.class)
  public static final class Order {
    public long number;
    public DayOfWeek day;
    public Instant time;
    public List<String> items;
    public Map<String, Long> prices;

    static Order of(long number) {
      Order order = new Order();
      order.number = number;
      order.day = DayOfWeek.of((int) number);
      order.time = Instant.ofEpochMilli(number);
      order.items = List.of("tea");
      order.prices = Map.of("tea", number);
      return order;
    }

    @Override
    public String toString() {
      return number + " " + day + " " + time + " " + items + " " + prices.get("tea");
    }
  }

  @Override
  public void build(Pipeline pipeline, ScenarioOptions options) {
    PCollection<KV<String, Long>> input =
        new Script(1).add("a", 1, 10).add("a", 5, 20).stop().add("a", 3, 30).read(pipeline, "Read");
    Schema logical =
        Schema.builder()
            .addLogicalTypeField("date", SqlTypes.DATE)
            .addLogicalTypeField("price", FixedPrecisionNumeric.of(5, 0))
            .build();
    try {
      keep("orders", input, pipeline.getSchemaRegistry().getSchemaCoder(Order.class), Order::of);
      keep(
          "rows",
          input,
          RowCoder.of(logical),
          number ->
              Row.withSchema(logical)
                  .addValues(LocalDate.ofEpochDay(number), BigDecimal.valueOf(number))
                  .build());
      keep("dates", input, SerializableCoder.of(LocalDate.class), LocalDate::ofEpochDay);
      combine("count", input, Count.combineFn());
      combine("mean", input, Mean.of());
      combine("max", input, Max.of(new Top.Natural<Long>()));
      combine("top", input, Top.largestLongsFn(2));
      combine("quantiles", input, ApproximateQuantilesCombineFn.<Long>create(3));
    } catch (NoSuchSchemaException | CannotProvideCoderException e) {
      throw new IllegalStateException(e);
    }
  }

  private static <T> void keep(
      String name,
      PCollection<KV<String, Long>> input,
      Coder<T> coder,
      SerializableFunction<Long, T> make) {
    Results.record(name, input.apply(name, ParDo.of(new KeepFn<>(coder, make))));
  }

  private static <A> void combine(
      String name, PCollection<KV<String, Long>> input, CombineFn<Long, A, ?> fn)
      throws CannotProvideCoderException {
    Coder<A> coder =
        fn.getAccumulatorCoder(input.getPipeline().getCoderRegistry(), VarLongCoder.of());
    Results.record(name, input.apply(name, ParDo.of(new FoldFn<>(coder, fn))));
  }

  static final class KeepFn<T> extends DoFn<KV<String, Long>, String> {
    private static final long serialVersionUID = 1;
    private final SerializableFunction<Long, T> make;

    @StateId("kept")
    final StateSpec<BagState<T>> keptSpec;

    KeepFn(Coder<T> coder, SerializableFunction<Long, T> make) {
      this.make = make;
      this.keptSpec = StateSpecs.bag(coder);
    }

    @ProcessElement
    public void process(
        @Element KV<String, Long> element,
        @StateId("kept") BagState<T> kept,
        OutputReceiver<String> out) {
      kept.add(make.apply(element.getValue()));
      List<Object> values = new ArrayList<>();
      kept.read().forEach(each -> values.add(each instanceof Row row ? row.getValues() : each));
      out.output(Results.text(values));
    }
  }

  static final class FoldFn<A, O> extends DoFn<KV<String, Long>, String> {
    private static final long serialVersionUID = 1;

    @StateId("folded")
    final StateSpec<CombiningState<Long, A, O>> foldedSpec;

    FoldFn(Coder<A> coder, CombineFn<Long, A, O> fn) {
      this.foldedSpec = StateSpecs.combining(coder, fn);
    }

    @ProcessElement
    public void process(
        @Element KV<String, Long> element,
        @StateId("folded") CombiningState<Long, A, O> folded,
        OutputReceiver<String> out) {
      folded.add(element.getValue());
      out.output(Results.text(folded.read()));
    }
  }
}

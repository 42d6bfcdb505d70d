package dev.strobe.flinktests.scenarios;

import dev.strobe.flinktests.Results;
import dev.strobe.flinktests.Scenario;
import dev.strobe.flinktests.ScenarioOptions;
import dev.strobe.flinktests.Script;
import java.util.ArrayList;
import java.util.List;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.coders.NullableCoder;
import org.apache.beam.sdk.coders.StringUtf8Coder;
import org.apache.beam.sdk.coders.VarLongCoder;
import org.apache.beam.sdk.state.BagState;
import org.apache.beam.sdk.state.CombiningState;
import org.apache.beam.sdk.state.MapState;
import org.apache.beam.sdk.state.OrderedListState;
import org.apache.beam.sdk.state.SetState;
import org.apache.beam.sdk.state.StateSpec;
import org.apache.beam.sdk.state.StateSpecs;
import org.apache.beam.sdk.state.TimeDomain;
import org.apache.beam.sdk.state.Timer;
import org.apache.beam.sdk.state.TimerMap;
import org.apache.beam.sdk.state.TimerSpec;
import org.apache.beam.sdk.state.TimerSpecs;
import org.apache.beam.sdk.state.ValueState;
import org.apache.beam.sdk.transforms.Deduplicate;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.GroupIntoBatches;
import org.apache.beam.sdk.transforms.Keys;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.transforms.Sum;
import org.apache.beam.sdk.transforms.windowing.BoundedWindow;
import org.apache.beam.sdk.transforms.windowing.FixedWindows;
import org.apache.beam.sdk.transforms.windowing.SlidingWindows;
import org.apache.beam.sdk.transforms.windowing.Window;
import org.apache.beam.sdk.util.ShardedKey;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.TimestampedValue;
import org.joda.time.Duration;
import org.joda.time.Instant;

/** Each kind of state and timer that Flink's runner has, and Beam's own stateful transforms. */
public final class EveryState implements Scenario {
  @Override
  public void build(Pipeline pipeline, ScenarioOptions options) {
    PCollection<KV<String, Long>> input =
        Script.random(options.getSeed(), 2, 4, 80).read(pipeline, "Read");
    PCollection<KV<String, Long>> fixed =
        input.apply(
            "Fixed",
            Window.<KV<String, Long>>into(FixedWindows.of(Duration.millis(300)))
                .withAllowedLateness(Duration.millis(100))
                .discardingFiredPanes());
    PCollection<KV<String, Long>> sliding =
        input.apply(
            "Sliding",
            Window.into(SlidingWindows.of(Duration.millis(400)).every(Duration.millis(200))));

    Results.record("global", input.apply("Keep", ParDo.of(new KeepFn())));
    Results.record("fixed", fixed.apply("Keep fixed", ParDo.of(new KeepFn())));
    Results.record("sliding", sliding.apply("Keep sliding", ParDo.of(new KeepFn())));
    Results.record("expired", fixed.apply("Expire", ParDo.of(new ExpireFn())));
    Results.record("sorted", fixed.apply("Sort", ParDo.of(new SortedFn())));
    Results.record("batches", input.apply("Batch", GroupIntoBatches.ofSize(7)));
    Results.record(
        "sharded",
        input
            .apply("Shard", GroupIntoBatches.<String, Long>ofSize(7).withShardedKey())
            .apply("Unbatch", ParDo.of(new UnbatchFn())));
    Results.record(
        "distinct",
        input
            .apply("Keys", Keys.create())
            .apply(
                "Distinct",
                Deduplicate.<String>values().withDuration(Duration.standardDays(36_500))));
  }

  /** Shards are the runner's choice, and so is the timestamp of their batches. */
  @Override
  public List<String> comparable(List<String> output) {
    return output.stream().map(line -> line.replaceAll("^(sharded\\|[^|]*)\\|.*", "$1")).toList();
  }

  static final class KeepFn extends DoFn<KV<String, Long>, String> {
    private static final long serialVersionUID = 1;

    @StateId("value")
    final StateSpec<ValueState<String>> valueSpec = StateSpecs.value(StringUtf8Coder.of());

    @StateId("bag")
    final StateSpec<BagState<String>> bagSpec = StateSpecs.bag(StringUtf8Coder.of());

    @StateId("sum")
    final StateSpec<CombiningState<Long, long[], Long>> sumSpec =
        StateSpecs.combining(Sum.ofLongs());

    @StateId("set")
    final StateSpec<SetState<String>> setSpec = StateSpecs.set(StringUtf8Coder.of());

    @StateId("map")
    final StateSpec<MapState<String, Long>> mapSpec =
        StateSpecs.map(StringUtf8Coder.of(), NullableCoder.of(VarLongCoder.of()));

    @StateId("list")
    final StateSpec<OrderedListState<Long>> listSpec = StateSpecs.orderedList(VarLongCoder.of());

    @TimerId("end")
    final TimerSpec endSpec = TimerSpecs.timer(TimeDomain.EVENT_TIME);

    @TimerFamily("echo")
    final TimerSpec echoSpec = TimerSpecs.timerMap(TimeDomain.EVENT_TIME);

    @ProcessElement
    public void process(
        @Element KV<String, Long> element,
        @Timestamp Instant timestamp,
        BoundedWindow window,
        @StateId("value") ValueState<String> value,
        @StateId("bag") BagState<String> bag,
        @StateId("sum") CombiningState<Long, long[], Long> sum,
        @StateId("set") SetState<String> set,
        @StateId("map") MapState<String, Long> map,
        @StateId("list") OrderedListState<Long> list,
        @TimerId("end") Timer end,
        @TimerFamily("echo") TimerMap echo) {
      long number = element.getValue();
      value.write(value.read() + "," + number);
      bag.add("a," + number);
      sum.add(number);
      set.add("s" + number % 5);
      map.put("m" + number % 7, number % 3 == 0 ? null : number);
      // Flink's runner would keep only one of the values that share a timestamp.
      list.add(TimestampedValue.of(number, Instant.ofEpochMilli(number * 37 % 101 - 50)));

      Instant last = Instant.ofEpochMilli(Math.min(window.maxTimestamp().getMillis(), 2000));
      end.set(last);
      Instant later = timestamp.plus(Duration.millis(150));
      echo.get("tag" + number)
          .withOutputTimestamp(timestamp)
          .set(later.isAfter(last) ? last : later);
    }

    @OnTimerFamily("echo")
    public void echo(
        @Key String key, @TimerId String tag, OnTimerContext context, OutputReceiver<String> out) {
      out.output(key + " " + tag + " at " + context.fireTimestamp().getMillis());
    }

    @OnTimer("end")
    public void end(
        @Key String key,
        @StateId("value") ValueState<String> value,
        @StateId("bag") BagState<String> bag,
        @StateId("sum") CombiningState<Long, long[], Long> sum,
        @StateId("set") SetState<String> set,
        @StateId("map") MapState<String, Long> map,
        @StateId("list") OrderedListState<Long> list,
        OutputReceiver<String> out) {
      List<String> entries = new ArrayList<>();
      map.keys().read().forEach(name -> entries.add(name + "=" + map.get(name).read()));
      List<Long> ordered = new ArrayList<>();
      list.read().forEach(each -> ordered.add(each.getValue()));
      out.output(
          String.join(
              " ",
              key,
              value.read(),
              Results.text(bag.read()),
              sum.read().toString(),
              Results.text(set.read()),
              Results.text(entries),
              ordered.toString()));
    }
  }

  /** Never writes its state, so that a key has only Beam's cleanup timer. */
  static final class ExpireFn extends DoFn<KV<String, Long>, String> {
    private static final long serialVersionUID = 1;

    @StateId("unused")
    final StateSpec<ValueState<Long>> unusedSpec = StateSpecs.value(VarLongCoder.of());

    @ProcessElement
    public void process() {}

    @OnWindowExpiration
    public void expire(@Key String key, OutputReceiver<String> out) {
      out.output(key);
    }
  }

  static final class SortedFn extends DoFn<KV<String, Long>, String> {
    private static final long serialVersionUID = 1;

    @StateId("last")
    final StateSpec<ValueState<Long>> lastSpec = StateSpecs.value(VarLongCoder.of());

    @ProcessElement
    @RequiresTimeSortedInput
    public void process(
        @Element KV<String, Long> element,
        @StateId("last") ValueState<Long> last,
        OutputReceiver<String> out) {
      out.output(element.getKey() + " " + element.getValue() + " after " + last.read());
      last.write(element.getValue());
    }
  }

  static final class UnbatchFn extends DoFn<KV<ShardedKey<String>, Iterable<Long>>, Long> {
    private static final long serialVersionUID = 1;

    @ProcessElement
    public void process(
        @Element KV<ShardedKey<String>, Iterable<Long>> batch, OutputReceiver<Long> out) {
      batch.getValue().forEach(out::output);
    }
  }
}

package dev.strobe.flinktests.generated;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.apache.beam.sdk.coders.KvCoder;
import org.apache.beam.sdk.coders.ListCoder;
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
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.GroupIntoBatches;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.transforms.Sum;
import org.apache.beam.sdk.transforms.windowing.BoundedWindow;
import org.apache.beam.sdk.transforms.windowing.FixedWindows;
import org.apache.beam.sdk.transforms.windowing.SlidingWindows;
import org.apache.beam.sdk.transforms.windowing.Window;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.TimestampedValue;
import org.joda.time.Duration;
import org.joda.time.Instant;

/**
 * Stateful DoFns. Elements may come in any order, so results come from timers, and cover only the
 * elements that the watermark has passed. Flink has no multimap state.
 */
@SuppressWarnings("unused") // Beam reads the fields that declare state and timers.
final class StatefulSteps {
  private static final long BUCKET = 250;

  private StatefulSteps() {}

  static void everyKind(Graph graph) {
    graph.continueWith(
        Comparison.TIMED, graph.input().apply(graph.name(), ParDo.of(new EveryKindFn())));
  }

  static void everyKindInWindows(Graph graph) {
    PCollection<KV<String, Long>> windowed =
        graph
            .input()
            .apply(
                graph.name(),
                graph.random.nextBoolean()
                    ? Window.into(FixedWindows.of(graph.millis(500, 1000)))
                    : Window.into(
                        SlidingWindows.of(Duration.millis(1000)).every(Duration.millis(500))));
    graph.record(Comparison.WINDOWED, windowed.apply(graph.name(), ParDo.of(new ExpirationFn())));
    graph.continueWith(Comparison.TIMED, windowed.apply(graph.name(), ParDo.of(new EveryKindFn())));
  }

  static void orderedList(Graph graph) {
    graph.continueWith(
        Comparison.TIMED, graph.input().apply(graph.name(), ParDo.of(new OrderedListFn())));
  }

  static void processingTime(Graph graph) {
    graph.continueWith(
        Comparison.TIMED, graph.input().apply(graph.name(), ParDo.of(new DelayFn())));
  }

  /** Which elements share a batch is open, but the batches' sizes are not. */
  static void batches(Graph graph) {
    PCollection<KV<String, Iterable<Long>>> batches =
        graph
            .input()
            .apply(graph.name(), Window.into(FixedWindows.of(graph.millis(700, 5000))))
            .apply(graph.name(), GroupIntoBatches.ofSize(3 + graph.random.nextInt(8)));
    graph.record(Comparison.WINDOWED, batches.apply(graph.name(), ParDo.of(new UnbatchFn())));
  }

  private static long bucketEnd(Instant timestamp) {
    return (timestamp.getMillis() / BUCKET + 1) * BUCKET - 1;
  }

  static final class EveryKindFn extends DoFn<KV<String, Long>, KV<String, Long>> {
    @StateId("bag")
    private final StateSpec<BagState<KV<Long, Long>>> bagSpec =
        StateSpecs.bag(KvCoder.of(VarLongCoder.of(), VarLongCoder.of()));

    @StateId("map")
    private final StateSpec<MapState<Long, Long>> mapSpec =
        StateSpecs.map(VarLongCoder.of(), VarLongCoder.of());

    @StateId("set")
    private final StateSpec<SetState<String>> setSpec = StateSpecs.set(StringUtf8Coder.of());

    @StateId("value")
    private final StateSpec<ValueState<String>> valueSpec = StateSpecs.value(StringUtf8Coder.of());

    @StateId("combining")
    private final StateSpec<CombiningState<Long, List<Long>, Long>> combiningSpec =
        StateSpecs.combining(ListCoder.of(VarLongCoder.of()), new Digest.Fn());

    @TimerFamily("buckets")
    private final TimerSpec bucketsSpec = TimerSpecs.timerMap(TimeDomain.EVENT_TIME);

    @ProcessElement
    public void process(
        @Element KV<String, Long> element,
        @Timestamp Instant timestamp,
        BoundedWindow window,
        @StateId("bag") BagState<KV<Long, Long>> bag,
        @StateId("map") MapState<Long, Long> map,
        @StateId("set") SetState<String> set,
        @TimerFamily("buckets") TimerMap buckets) {
      long end = bucketEnd(timestamp);
      long value = element.getValue();
      bag.add(KV.of(end, value));
      map.put(end, map.getOrDefault(end, 0L).read() + value);
      set.add(end + "/" + value % 5);
      long due = Math.min(end + 100, window.maxTimestamp().getMillis());
      buckets
          .get(Long.toString(end))
          .withOutputTimestamp(Instant.ofEpochMilli(end))
          .set(Instant.ofEpochMilli(due));
    }

    @OnTimerFamily("buckets")
    public void onBucket(
        OnTimerContext context,
        @Key String key,
        @TimerId String tag,
        @StateId("bag") BagState<KV<Long, Long>> bag,
        @StateId("map") MapState<Long, Long> map,
        @StateId("set") SetState<String> set,
        @StateId("value") ValueState<String> value,
        @StateId("combining") CombiningState<Long, List<Long>, Long> combining) {
      long end = Long.parseLong(tag);
      List<Long> passed = new ArrayList<>();
      for (KV<Long, Long> each : bag.read()) {
        if (each.getKey() <= end) {
          passed.add(each.getValue());
        }
      }
      long members = 0;
      for (int rest = 0; rest < 5; rest++) {
        members = members * 2 + (set.contains(end + "/" + rest).read() ? 1 : 0);
        set.remove(end + "/" + rest);
      }
      long sum = map.getOrDefault(end, -1L).read();
      map.remove(end);
      combining.add(sum);
      value.write(value.read() + "," + end);
      long fired = context.fireTimestamp().getMillis();
      context.output(
          KV.of(
              key,
              Digest.inOrder(
                  Digest.of(passed),
                  members,
                  sum,
                  combining.read(),
                  value.read().hashCode(),
                  fired)));
    }
  }

  static final class ExpirationFn extends DoFn<KV<String, Long>, KV<String, Long>> {
    @StateId("total")
    private final StateSpec<CombiningState<Long, long[], Long>> totalSpec =
        StateSpecs.combining(Sum.ofLongs());

    @ProcessElement
    public void process(
        @Element KV<String, Long> element,
        @StateId("total") CombiningState<Long, long[], Long> total) {
      total.add(element.getValue());
    }

    @OnWindowExpiration
    public void onExpiration(
        @Key String key,
        @StateId("total") CombiningState<Long, long[], Long> total,
        OutputReceiver<KV<String, Long>> out) {
      out.output(KV.of(key, total.read()));
    }
  }

  static final class OrderedListFn extends DoFn<KV<String, Long>, KV<String, Long>> {
    @StateId("ordered")
    private final StateSpec<OrderedListState<Long>> orderedSpec =
        StateSpecs.orderedList(VarLongCoder.of());

    @StateId("due")
    private final StateSpec<ValueState<Long>> dueSpec = StateSpecs.value(VarLongCoder.of());

    @TimerId("next")
    private final TimerSpec nextSpec = TimerSpecs.timer(TimeDomain.EVENT_TIME);

    @ProcessElement
    public void process(
        @Element KV<String, Long> element,
        @Timestamp Instant timestamp,
        @StateId("ordered") OrderedListState<Long> ordered,
        @StateId("due") ValueState<Long> due,
        @TimerId("next") Timer next) {
      // Flink keeps only one value for each timestamp when it reads, so equal ones are added up.
      long sum = element.getValue();
      Instant after = timestamp.plus(Duration.millis(1));
      for (TimestampedValue<Long> equal : ordered.readRange(timestamp, after)) {
        sum += equal.getValue();
      }
      ordered.clearRange(timestamp, after);
      ordered.add(TimestampedValue.of(sum, timestamp));
      if (due.read() == null || bucketEnd(timestamp) < due.read()) {
        due.write(bucketEnd(timestamp));
        next.set(Instant.ofEpochMilli(due.read()));
      }
    }

    @OnTimer("next")
    public void onNext(
        OnTimerContext context,
        @Key String key,
        @StateId("ordered") OrderedListState<Long> ordered,
        @StateId("due") ValueState<Long> due,
        @TimerId("next") Timer next) {
      Instant limit = context.fireTimestamp().plus(Duration.millis(1));
      long digest = 0;
      for (TimestampedValue<Long> each : ordered.readRange(Instant.EPOCH, limit)) {
        digest = Digest.inOrder(digest, each.getValue(), each.getTimestamp().getMillis());
      }
      context.output(KV.of(key, digest));
      ordered.clearRange(Instant.EPOCH, limit);
      Iterator<TimestampedValue<Long>> rest = ordered.read().iterator();
      if (rest.hasNext()) {
        due.write(bucketEnd(rest.next().getTimestamp()));
        next.set(Instant.ofEpochMilli(due.read()));
      } else {
        due.clear();
      }
    }
  }

  /** Holds each element until the earlier of a processing-time and an event-time timer. */
  static final class DelayFn extends DoFn<KV<String, Long>, KV<String, Long>> {
    @StateId("held")
    private final StateSpec<MapState<String, List<Long>>> heldSpec =
        StateSpecs.map(StringUtf8Coder.of(), ListCoder.of(VarLongCoder.of()));

    @TimerFamily("clock")
    private final TimerSpec clockSpec = TimerSpecs.timerMap(TimeDomain.PROCESSING_TIME);

    @TimerFamily("watermark")
    private final TimerSpec watermarkSpec = TimerSpecs.timerMap(TimeDomain.EVENT_TIME);

    @ProcessElement
    public void process(
        @Element KV<String, Long> element,
        @Timestamp Instant timestamp,
        @StateId("held") MapState<String, List<Long>> held,
        @TimerFamily("clock") TimerMap clock,
        @TimerFamily("watermark") TimerMap watermark) {
      String tag = Long.toString(timestamp.getMillis());
      List<Long> values = new ArrayList<>(held.getOrDefault(tag, List.of()).read());
      values.add(element.getValue());
      held.put(tag, values);
      Duration delay = Duration.millis(timestamp.getMillis() % 600);
      clock.get(tag).withOutputTimestamp(timestamp).offset(delay).setRelative();
      watermark.get(tag).withOutputTimestamp(timestamp).set(timestamp.plus(Duration.millis(900)));
    }

    @OnTimerFamily("clock")
    public void onClock(
        @Key String key,
        @TimerId String tag,
        @StateId("held") MapState<String, List<Long>> held,
        OutputReceiver<KV<String, Long>> out) {
      held.getOrDefault(tag, List.of()).read().forEach(value -> out.output(KV.of(key, value)));
      held.remove(tag);
    }

    @OnTimerFamily("watermark")
    public void onWatermark(
        @Key String key,
        @TimerId String tag,
        @StateId("held") MapState<String, List<Long>> held,
        OutputReceiver<KV<String, Long>> out) {
      onClock(key, tag, held, out);
    }
  }

  static final class UnbatchFn extends DoFn<KV<String, Iterable<Long>>, String> {
    @ProcessElement
    public void process(@Element KV<String, Iterable<Long>> batch, OutputReceiver<String> out) {
      int size = 0;
      for (long value : batch.getValue()) {
        out.output(batch.getKey() + "=" + value);
        size++;
      }
      out.output(batch.getKey() + " has a batch of " + size);
    }
  }
}

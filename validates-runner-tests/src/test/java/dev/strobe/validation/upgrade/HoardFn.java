package dev.strobe.validation.upgrade;

import java.util.Collections;
import java.util.List;
import java.util.stream.StreamSupport;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.coders.VarLongCoder;
import org.apache.beam.sdk.state.BagState;
import org.apache.beam.sdk.state.CombiningState;
import org.apache.beam.sdk.state.MapState;
import org.apache.beam.sdk.state.MultimapState;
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
import org.apache.beam.sdk.transforms.windowing.BoundedWindow;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.Row;
import org.apache.beam.sdk.values.TimestampedValue;
import org.joda.time.Duration;
import org.joda.time.Instant;

/** Keeps its rows in every kind of state, and tells what it has when its timers fire. */
final class HoardFn extends DoFn<KV<String, Row>, KV<String, String>> {
  @StateId("value")
  private final StateSpec<ValueState<Row>> valueSpec;

  @StateId("bag")
  private final StateSpec<BagState<Row>> bagSpec;

  @StateId("sum")
  private final StateSpec<CombiningState<Row, Row, Long>> sumSpec;

  @StateId("set")
  private final StateSpec<SetState<Row>> setSpec;

  @StateId("map")
  private final StateSpec<MapState<Row, Row>> mapSpec;

  @StateId("multimap")
  private final StateSpec<MultimapState<Long, Row>> multimapSpec;

  @StateId("list")
  private final StateSpec<OrderedListState<Row>> listSpec;

  @TimerId("end")
  private final TimerSpec endSpec = TimerSpecs.timer(TimeDomain.EVENT_TIME);

  @TimerFamily("echo")
  final TimerSpec echoSpec = TimerSpecs.timerMap(TimeDomain.EVENT_TIME);

  @TimerId("tomorrow")
  private final TimerSpec tomorrowSpec = TimerSpecs.timer(TimeDomain.PROCESSING_TIME);

  /** Members and keys may not lose a field. */
  private final int memberVersion;

  HoardFn(int version) {
    Coder<Row> rows = Rows.coder(version);
    memberVersion = Math.min(version, 1);
    valueSpec = StateSpecs.value(rows);
    bagSpec = StateSpecs.bag(rows);
    sumSpec = StateSpecs.combining(rows, new Rows.SumFn(version));
    setSpec = StateSpecs.set(Rows.coder(memberVersion));
    mapSpec = StateSpecs.map(Rows.coder(memberVersion), rows);
    multimapSpec = StateSpecs.multimap(VarLongCoder.of(), rows);
    listSpec = StateSpecs.orderedList(rows);
  }

  @ProcessElement
  public void process(
      @Element KV<String, Row> pair,
      @Timestamp Instant time,
      BoundedWindow window,
      @StateId("value") ValueState<Row> greatest,
      @StateId("bag") BagState<Row> bag,
      @StateId("sum") CombiningState<Row, Row, Long> sum,
      @StateId("set") SetState<Row> set,
      @StateId("map") MapState<Row, Row> map,
      @StateId("multimap") MultimapState<Long, Row> multimap,
      @StateId("list") OrderedListState<Row> list,
      @TimerId("end") Timer end,
      @TimerFamily("echo") TimerMap echoes,
      @TimerId("tomorrow") Timer tomorrow) {
    Row row = pair.getValue();
    long number = Rows.numberOf(row);
    if (greatest.read() == null || Rows.numberOf(greatest.read()) < number) {
      greatest.write(row);
    }
    bag.add(row);
    sum.add(row);
    set.add(Rows.of(memberVersion, number % 7));
    map.put(Rows.of(memberVersion, number), row);
    multimap.put(number % 2, row);
    list.add(TimestampedValue.of(row, time));
    end.set(window.maxTimestamp());
    echoes.set(
        "of " + number,
        Collections.min(List.of(time.plus(Duration.standardSeconds(3)), window.maxTimestamp())));
    tomorrow.offset(Duration.standardDays(36_500)).withNoOutputTimestamp().setRelative();
  }

  @OnTimer("end")
  public void onEnd(
      @Key String key,
      @StateId("value") ValueState<Row> greatest,
      @StateId("bag") BagState<Row> bag,
      @StateId("sum") CombiningState<Row, Row, Long> sum,
      @StateId("set") SetState<Row> set,
      @StateId("map") MapState<Row, Row> map,
      @StateId("multimap") MultimapState<Long, Row> multimap,
      @StateId("list") OrderedListState<Row> list,
      @TimerId("tomorrow") Timer tomorrow,
      OutputReceiver<KV<String, String>> out) {
    List<Row> lookedUp =
        Rows.sorted(bag.read()).stream()
            .map(number -> map.get(Rows.of(memberVersion, number)).read())
            .toList();
    List<Long> inOrder =
        StreamSupport.stream(list.read().spliterator(), false)
            .map(timed -> Rows.numberOf(timed.getValue()))
            .toList();
    out.output(
        KV.of(
            key,
            List.of(
                    Rows.numberOf(greatest.read()),
                    sum.read(),
                    Rows.sorted(set.read()),
                    Rows.sorted(lookedUp),
                    Rows.sorted(multimap.get(1L).read()),
                    inOrder)
                .toString()));
    tomorrow.clear();
  }

  @OnTimerFamily("echo")
  public void onEcho(@Key String key, @TimerId String tag, OutputReceiver<KV<String, String>> out) {
    out.output(KV.of(key, "echo " + tag));
  }

  @OnTimer("tomorrow")
  public void onTomorrow(@Key String key, OutputReceiver<KV<String, String>> out) {
    out.output(KV.of(key, "woken too soon"));
  }

  @OnWindowExpiration
  public void onExpiry(
      @Key String key, @StateId("bag") BagState<Row> bag, OutputReceiver<KV<String, String>> out) {
    out.output(KV.of(key, "expired with " + Rows.sorted(bag.read())));
  }
}

package dev.strobe.flinktests.scenarios;

import dev.strobe.flinktests.Results;
import dev.strobe.flinktests.Scenario;
import dev.strobe.flinktests.ScenarioOptions;
import dev.strobe.flinktests.Script;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.transforms.Combine;
import org.apache.beam.sdk.transforms.Count;
import org.apache.beam.sdk.transforms.Distinct;
import org.apache.beam.sdk.transforms.Filter;
import org.apache.beam.sdk.transforms.GroupByKey;
import org.apache.beam.sdk.transforms.Keys;
import org.apache.beam.sdk.transforms.Latest;
import org.apache.beam.sdk.transforms.MapElements;
import org.apache.beam.sdk.transforms.Max;
import org.apache.beam.sdk.transforms.Mean;
import org.apache.beam.sdk.transforms.PTransform;
import org.apache.beam.sdk.transforms.Redistribute;
import org.apache.beam.sdk.transforms.Reshuffle;
import org.apache.beam.sdk.transforms.SerializableFunction;
import org.apache.beam.sdk.transforms.Sum;
import org.apache.beam.sdk.transforms.Top;
import org.apache.beam.sdk.transforms.Values;
import org.apache.beam.sdk.transforms.join.CoGroupByKey;
import org.apache.beam.sdk.transforms.join.KeyedPCollectionTuple;
import org.apache.beam.sdk.transforms.windowing.AfterAll;
import org.apache.beam.sdk.transforms.windowing.AfterFirst;
import org.apache.beam.sdk.transforms.windowing.AfterPane;
import org.apache.beam.sdk.transforms.windowing.AfterProcessingTime;
import org.apache.beam.sdk.transforms.windowing.AfterWatermark;
import org.apache.beam.sdk.transforms.windowing.FixedWindows;
import org.apache.beam.sdk.transforms.windowing.GlobalWindows;
import org.apache.beam.sdk.transforms.windowing.IntervalWindow;
import org.apache.beam.sdk.transforms.windowing.MergeOverlappingIntervalWindows;
import org.apache.beam.sdk.transforms.windowing.Repeatedly;
import org.apache.beam.sdk.transforms.windowing.Sessions;
import org.apache.beam.sdk.transforms.windowing.SlidingWindows;
import org.apache.beam.sdk.transforms.windowing.TimestampCombiner;
import org.apache.beam.sdk.transforms.windowing.Trigger;
import org.apache.beam.sdk.transforms.windowing.Window;
import org.apache.beam.sdk.transforms.windowing.WindowFn;
import org.apache.beam.sdk.transforms.windowing.WindowMappingFn;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.TypeDescriptor;
import org.apache.beam.sdk.values.TypeDescriptors;
import org.joda.time.Duration;

/**
 * Each kind of grouping, stopped with open, fired and merged windows and with half-way triggers.
 */
public final class Groupings implements Scenario {
  private static final Duration SECOND = Duration.standardSeconds(1);
  private static final Duration GAP = Duration.millis(500);
  private static final Duration LATENESS = Duration.standardSeconds(5);
  private static final Set<Long> LATE = Set.of(350L, 500L, 2950L);

  @Override
  public void build(Pipeline pipeline, ScenarioOptions options) {
    PCollection<KV<String, Long>> input = script().read(pipeline, "Read");
    // Across several shuffles, it is open whether a late element stays late.
    PCollection<KV<String, Long>> seconds =
        input
            .apply("On time", Filter.by(pair -> !LATE.contains(pair.getValue())))
            .apply("Seconds", fixed());
    Window<KV<String, Long>> late = fixed().withAllowedLateness(LATENESS);
    record("late values", input, late.accumulatingFiredPanes(), GroupByKey.create());
    addValues(seconds);
    addDelays(input);
    if (!"few".equals(options.getArgument())) {
      addWindows(input);
      addTriggers(input);
      addComposites(seconds);
    }
  }

  /** Nothing follows an element that fires a count of three, so bundles cannot change a pane. */
  private static Script script() {
    Script script = new Script(1);
    add(script, "a", 100, 200, 300, 400);
    add(script, "b", 150, 250);
    script.watermark(1500);
    add(script, "a", 500, 1600, 1700, 1800, 1900);
    add(script, "c", 1510, 1520, 1530, 1540, 1550);
    add(script, "d", 2100, 2900);
    add(script, "e", 1600, 2400, 2000);
    add(script, "f", 1700);
    script.stop();
    add(script, "b", 350);
    add(script, "a", 1950, 1960);
    add(script, "c", 1505);
    add(script, "d", 2500);
    add(script, "e", 2800);
    script.settle().watermark(3500);
    add(script, "d", 2950);
    return script.settle();
  }

  private static void add(Script script, String key, long... timestamps) {
    for (long timestamp : timestamps) {
      script.add(key, timestamp, timestamp);
    }
  }

  @Override
  public boolean readyToStop(List<String> output) {
    return Stream.of("late values|b=", "texts|", "join|")
        .allMatch(start -> output.stream().anyMatch(line -> line.startsWith(start)));
  }

  /**
   * A delay fires early only if it has ended, and then leaves an empty pane. A session that a late
   * element makes, or that no hold protects, is on time only while its task's output watermark
   * lags.
   */
  @Override
  public List<String> comparable(List<String> output) {
    return output.stream()
        // Flink's RocksDB backend itself loses one of a list's values if they have no bytes.
        .filter(line -> !(line.startsWith("voids|") && line.contains("|0..1000|")))
        .filter(line -> !line.matches("(delay.*|session thirds)\\|.=0\\|.*"))
        .map(
            line ->
                line.replaceFirst("^((?:early|late) sessions\\|.*)\\|(ON_TIME|LATE) ", "$1|DUE "))
        .map(line -> line.replaceFirst("^(delay.*)\\|.*", "$1"))
        .toList();
  }

  private static void addWindows(PCollection<KV<String, Long>> input) {
    Window<KV<String, Long>> late = fixed().withAllowedLateness(LATENESS);
    Window<KV<String, Long>> sessions = into(Sessions.withGapDuration(GAP));
    Window<KV<String, Long>> sliding = into(SlidingWindows.of(SECOND).every(Duration.millis(250)));

    record("late sums", input, earliest(late.discardingFiredPanes()), Sum.longsPerKey());
    record("sessions", input, earliest(sessions), GroupByKey.create());
    record(
        "late sessions",
        input,
        sessions.withAllowedLateness(LATENESS).accumulatingFiredPanes(),
        Sum.longsPerKey());
    record(
        "own sessions",
        input,
        into(new OwnSessions()).withTimestampCombiner(TimestampCombiner.LATEST),
        Max.longsPerKey());
    record("sliding means", input, sliding, Mean.perKey());
    record("sliding counts", input, earliest(sliding), Count.perKey());
    record("sliding values", input, sliding, GroupByKey.create());
  }

  private static void addTriggers(PCollection<KV<String, Long>> input) {
    Trigger.OnceTrigger third = AfterPane.elementCountAtLeast(3);
    Trigger.OnceTrigger century = delay(Duration.standardDays(36_500));
    Trigger earlyAndLate =
        AfterWatermark.pastEndOfWindow()
            .withEarlyFirings(third)
            .withLateFirings(AfterPane.elementCountAtLeast(1));
    Window<KV<String, Long>> global = into(new GlobalWindows());
    Window<KV<String, Long>> sessions = into(Sessions.withGapDuration(GAP));

    record("thirds", input, accumulating(earliest(global), repeat(third)), GroupByKey.create());
    record("session thirds", input, discarding(sessions, repeat(third)), Sum.longsPerKey());
    record("centuries", input, accumulating(fixed(), repeat(century)), Sum.longsPerKey());
    record("early", input, accumulating(earliest(fixed()), earlyAndLate), GroupByKey.create());
    record("early sessions", input, discarding(sessions, earlyAndLate), Sum.longsPerKey());
    record(
        "either",
        input,
        discarding(global, repeat(AfterFirst.of(third, century))),
        Sum.longsPerKey());
    record(
        "both",
        input,
        accumulating(sessions, repeat(AfterAll.of(third, century)))
            .withAllowedLateness(LATENESS, Window.ClosingBehavior.FIRE_ALWAYS),
        GroupByKey.create());
  }

  private static void addDelays(PCollection<KV<String, Long>> input) {
    Trigger.OnceTrigger third = AfterPane.elementCountAtLeast(3);
    Window<KV<String, Long>> global = into(new GlobalWindows());
    PCollection<KV<String, Long>> one = input.apply(Filter.by(pair -> pair.getKey().equals("f")));
    Trigger.OnceTrigger soon = delay(Duration.standardSeconds(20));
    record("delay", one, discarding(global, repeat(soon)), Sum.longsPerKey());
    record(
        "delay or third",
        one,
        discarding(global, repeat(AfterFirst.of(third, soon))),
        Sum.longsPerKey());
  }

  /** Values whose outer encoding differs from the nested one, has commas, or is empty. */
  private static void addValues(PCollection<KV<String, Long>> seconds) {
    PCollection<KV<String, String>> texts =
        seconds.apply("Text", values(TypeDescriptors.strings(), n -> "," + n));
    Results.record("texts", texts.apply("Texts", GroupByKey.create()));
    Results.record(
        "voids",
        seconds
            .apply(
                "Void",
                values(
                    TypeDescriptors.kvs(TypeDescriptors.voids(), TypeDescriptors.voids()),
                    n -> KV.of(null, null)))
            .apply("Voids", GroupByKey.create()));
    Results.record(
        "bytes",
        texts
            .apply(
                "Encode",
                values(
                    TypeDescriptor.of(byte[].class), text -> text.getBytes(StandardCharsets.UTF_8)))
            .apply("Bytes", GroupByKey.create())
            .apply(
                "Decode",
                values(TypeDescriptors.lists(TypeDescriptors.strings()), Groupings::decode)));
    Results.record(
        "join",
        KeyedPCollectionTuple.of("numbers", seconds)
            .and("texts", texts)
            .apply("Join", CoGroupByKey.create())
            .apply(
                "Sides",
                values(
                    TypeDescriptors.strings(),
                    sides ->
                        Results.text(sides.getAll("numbers"))
                            + Results.text(sides.getAll("texts")))));
  }

  private static <A, B> MapElements<KV<String, A>, KV<String, B>> values(
      TypeDescriptor<B> type, SerializableFunction<A, B> fn) {
    return MapElements.into(TypeDescriptors.kvs(TypeDescriptors.strings(), type))
        .via(pair -> KV.of(pair.getKey(), fn.apply(pair.getValue())));
  }

  private static List<String> decode(Iterable<byte[]> values) {
    List<String> texts = new ArrayList<>();
    values.forEach(value -> texts.add(new String(value, StandardCharsets.UTF_8)));
    return texts;
  }

  /** Transforms that Beam, or one of the runners, takes apart. */
  @SuppressWarnings("deprecation") // Jobs on Flink use Reshuffle.of.
  private static void addComposites(PCollection<KV<String, Long>> seconds) {
    PCollection<Long> numbers = seconds.apply(Values.create());
    Results.record(
        "fanout", seconds.apply("Fanout", Sum.<String>longsPerKey().withHotKeyFanout(3)));
    Results.record("total", numbers.apply("Total", Sum.longsGlobally().withoutDefaults()));
    Results.record(
        "spread total",
        numbers.apply("Spread total", Sum.longsGlobally().withoutDefaults().withFanout(2)));
    Results.record(
        "grouped values",
        seconds
            .apply("Group", GroupByKey.create())
            .apply("Grouped values", Combine.groupedValues(Sum.ofLongs())));
    Results.record("top", seconds.apply("Top", Top.largestPerKey(2)));
    Results.record("latest", seconds.apply("Latest", Latest.perKey()));
    Results.record("keys", seconds.apply(Keys.create()).apply("Distinct", Distinct.create()));
    Results.record(
        "redistributed",
        seconds
            .apply("By key", Redistribute.byKey())
            .apply("Arbitrarily", Redistribute.arbitrarily())
            .apply("Reshuffle", Reshuffle.of())
            .apply("Redistributed", Sum.longsPerKey()));
  }

  private static <T> void record(
      String name,
      PCollection<KV<String, Long>> input,
      Window<KV<String, Long>> window,
      PTransform<PCollection<KV<String, Long>>, PCollection<KV<String, T>>> grouping) {
    Results.record(name, input.apply("Window " + name, window).apply(name, grouping));
  }

  private static Window<KV<String, Long>> into(WindowFn<Object, ?> windows) {
    return Window.into(windows);
  }

  private static Window<KV<String, Long>> fixed() {
    return into(FixedWindows.of(SECOND));
  }

  private static <T> Window<T> earliest(Window<T> window) {
    return window.withTimestampCombiner(TimestampCombiner.EARLIEST);
  }

  private static <T> Window<T> accumulating(Window<T> window, Trigger trigger) {
    return window.triggering(trigger).withAllowedLateness(LATENESS).accumulatingFiredPanes();
  }

  private static <T> Window<T> discarding(Window<T> window, Trigger trigger) {
    return window.triggering(trigger).withAllowedLateness(LATENESS).discardingFiredPanes();
  }

  private static Trigger repeat(Trigger trigger) {
    return Repeatedly.forever(trigger);
  }

  private static Trigger.OnceTrigger delay(Duration delay) {
    return AfterProcessingTime.pastFirstElementInPane().plusDelayOf(delay);
  }

  /** Sessions that no runner knows. */
  private static final class OwnSessions extends WindowFn<Object, IntervalWindow> {
    private static final long serialVersionUID = 1;

    @Override
    public Collection<IntervalWindow> assignWindows(AssignContext context) {
      return List.of(new IntervalWindow(context.timestamp(), GAP));
    }

    @Override
    public void mergeWindows(MergeContext context) throws Exception {
      MergeOverlappingIntervalWindows.mergeWindows(context);
    }

    @Override
    @SuppressWarnings("deprecation") // It is abstract.
    public boolean isCompatible(WindowFn<?, ?> other) {
      return other instanceof OwnSessions;
    }

    @Override
    public Coder<IntervalWindow> windowCoder() {
      return IntervalWindow.getCoder();
    }

    @Override
    public WindowMappingFn<IntervalWindow> getDefaultWindowMappingFn() {
      throw new UnsupportedOperationException("Sessions cannot be side inputs");
    }
  }
}

package dev.strobe.validation.upgrade;

import static java.util.Objects.requireNonNullElse;

import dev.strobe.validation.support.Job;
import dev.strobe.validation.support.Recording;
import dev.strobe.validation.support.Times;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.StreamSupport;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.coders.KvCoder;
import org.apache.beam.sdk.coders.StringUtf8Coder;
import org.apache.beam.sdk.io.Read;
import org.apache.beam.sdk.io.range.OffsetRange;
import org.apache.beam.sdk.state.StateSpec;
import org.apache.beam.sdk.state.StateSpecs;
import org.apache.beam.sdk.state.ValueState;
import org.apache.beam.sdk.transforms.Combine;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.Filter;
import org.apache.beam.sdk.transforms.GroupByKey;
import org.apache.beam.sdk.transforms.Impulse;
import org.apache.beam.sdk.transforms.MapElements;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.transforms.Redistribute;
import org.apache.beam.sdk.transforms.Sum;
import org.apache.beam.sdk.transforms.View;
import org.apache.beam.sdk.transforms.join.CoGbkResult;
import org.apache.beam.sdk.transforms.join.CoGroupByKey;
import org.apache.beam.sdk.transforms.join.KeyedPCollectionTuple;
import org.apache.beam.sdk.transforms.splittabledofn.RestrictionTracker;
import org.apache.beam.sdk.transforms.windowing.AfterFirst;
import org.apache.beam.sdk.transforms.windowing.AfterPane;
import org.apache.beam.sdk.transforms.windowing.AfterWatermark;
import org.apache.beam.sdk.transforms.windowing.FixedWindows;
import org.apache.beam.sdk.transforms.windowing.Repeatedly;
import org.apache.beam.sdk.transforms.windowing.Sessions;
import org.apache.beam.sdk.transforms.windowing.SlidingWindows;
import org.apache.beam.sdk.transforms.windowing.Trigger;
import org.apache.beam.sdk.transforms.windowing.Window;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.PCollectionView;
import org.apache.beam.sdk.values.Row;
import org.apache.beam.sdk.values.TypeDescriptor;
import org.joda.time.Duration;

/**
 * A job with every kind of streaming state, whose results depend on no timing and on none of these
 * components. Fixtures were made with {@link #FIRST}, so what that builds must keep fitting them.
 *
 * @param prefix of the names of its steps
 * @param reshuffles changes what is fused
 * @param audits adds a stateful branch that has no results
 */
record EveryStepJob(int schemaVersion, String prefix, boolean reshuffles, boolean audits) {
  record Result(String step, long millis, String value) {}

  static final EveryStepJob FIRST = new EveryStepJob(0, "Main", false, false);

  /** A crash repeats some results, but a lost or doubled record changes one. */
  static Set<Result> uninterrupted(Job job) {
    Recording<Result> results = new Recording<>();
    Numbers.allowUpTo(Numbers.TOTAL);
    job.start(FIRST.into(results));
    job.awaitDone();
    Numbers.reset();
    return new HashSet<>(results.items());
  }

  Consumer<Pipeline> into(Recording<Result> results) {
    int version = schemaVersion;
    return pipeline -> {
      PCollection<KV<String, Row>> rows =
          pipeline
              .apply(prefix + "/Numbers", Read.from(new Numbers(0)))
              .apply(
                  "Key",
                  MapElements.into(new TypeDescriptor<KV<String, Row>>() {})
                      .via(n -> KV.of("k" + n / 8 % 5, Rows.of(version, n))))
              .setCoder(KvCoder.of(StringUtf8Coder.of(), Rows.coder(version)));
      if (reshuffles) {
        rows =
            rows.apply(
                    "Spread", Redistribute.<KV<String, Row>>arbitrarily().withAllowDuplicates(true))
                .apply("Keep all", Filter.by(pair -> true));
      }
      if (audits) {
        rows.apply("Audit", ParDo.of(new SortedSumFn()));
      }
      Map<String, PCollection<?>> outputs = new LinkedHashMap<>();
      addGroupings(rows, outputs);
      addDoFns(rows, outputs);
      outputs.forEach(
          (step, output) -> output.apply("Record " + step, ParDo.of(new RecordFn(step, results))));
    };
  }

  private void addGroupings(
      PCollection<KV<String, Row>> rows, Map<String, PCollection<?>> outputs) {
    Window<KV<String, Row>> sessions =
        Window.into(Sessions.withGapDuration(Duration.standardSeconds(2)));
    Trigger general =
        Repeatedly.forever(
            AfterFirst.of(
                AfterWatermark.pastEndOfWindow(), AfterPane.elementCountAtLeast(1_000_000)));
    Map<String, Window<KV<String, Row>>> windows =
        new TreeMap<>(
            Map.of(
                "fixed", Times.tenSecondWindows(),
                "sliding",
                    Window.into(
                        SlidingWindows.of(Duration.standardSeconds(20))
                            .every(Duration.standardSeconds(5))),
                "sessions", sessions,
                "triggered",
                    sessions
                        .triggering(general)
                        .discardingFiredPanes()
                        .withAllowedLateness(Duration.ZERO)));
    windows.forEach(
        (name, window) -> {
          PCollection<KV<String, Row>> windowed = rows.apply("Window " + name, window);
          outputs.put(
              name + " sum",
              windowed.apply(
                  prefix + "/Sum " + name, Combine.perKey(new Rows.SumFn(schemaVersion))));
          outputs.put(
              name + " group", windowed.apply(prefix + "/Group " + name, GroupByKey.create()));
        });
    PCollection<KV<String, Row>> fixed = rows.apply("Window to join", Times.tenSecondWindows());
    outputs.put(
        "join",
        KeyedPCollectionTuple.of("all", fixed)
            .and(
                "odd",
                fixed.apply("Odd", Filter.by(pair -> Rows.numberOf(pair.getValue()) % 2 == 1)))
            .apply(prefix + "/Join", CoGroupByKey.create()));
  }

  private void addDoFns(PCollection<KV<String, Row>> rows, Map<String, PCollection<?>> outputs) {
    outputs.put(
        "hoard",
        rows.apply("Window to hoard", Window.into(FixedWindows.of(Duration.standardSeconds(30))))
            .apply(prefix + "/Hoard", ParDo.of(new HoardFn(schemaVersion))));
    outputs.put("sorted", rows.apply(prefix + "/Sort", ParDo.of(new SortedSumFn())));
    PCollection<KV<String, Row>> fixed = rows.apply("Window to look up", Times.tenSecondWindows());
    // Each element waits for its own window's view, and then also reads the one before.
    PCollectionView<Iterable<KV<String, Row>>> view =
        rows.apply(
                "Window to view",
                Window.<KV<String, Row>>into(
                    SlidingWindows.of(Duration.standardSeconds(20))
                        .every(Duration.standardSeconds(10))))
            .apply(prefix + "/View", View.asIterable());
    outputs.put(
        "side",
        fixed.apply(prefix + "/Look up", ParDo.of(new LookUpFn(view)).withSideInputs(view)));
    outputs.put(
        "residuals",
        rows.getPipeline()
            .apply(prefix + "/Impulse", Impulse.create())
            .apply(prefix + "/Follow", ParDo.of(new FollowFn()))
            .apply("Window to total", Times.tenSecondWindows())
            .apply(prefix + "/Total", Sum.longsGlobally().withoutDefaults()));
  }

  static final class SortedSumFn extends DoFn<KV<String, Row>, KV<String, Long>> {
    @StateId("sum")
    private final StateSpec<ValueState<Long>> sumSpec = StateSpecs.value();

    @RequiresTimeSortedInput
    @ProcessElement
    public void process(
        @Element KV<String, Row> pair,
        @StateId("sum") ValueState<Long> sum,
        OutputReceiver<KV<String, Long>> out) {
      sum.write(requireNonNullElse(sum.read(), 0L) + Rows.numberOf(pair.getValue()));
      out.output(KV.of(pair.getKey(), sum.read()));
    }
  }

  static final class LookUpFn extends DoFn<KV<String, Row>, KV<Long, Long>> {
    private final PCollectionView<Iterable<KV<String, Row>>> view;

    LookUpFn(PCollectionView<Iterable<KV<String, Row>>> view) {
      this.view = view;
    }

    @RequiresStableInput
    @ProcessElement
    public void process(ProcessContext context) {
      long sum =
          StreamSupport.stream(context.sideInput(view).spliterator(), false)
              .mapToLong(pair -> Rows.numberOf(pair.getValue()))
              .sum();
      context.output(KV.of(Rows.numberOf(context.element().getValue()), sum));
    }
  }

  /** Counts along with the source, from one restriction. */
  @DoFn.UnboundedPerElement
  static final class FollowFn extends DoFn<byte[], Long> {
    @GetInitialRestriction
    public OffsetRange everyNumber() {
      return new OffsetRange(0, Numbers.TOTAL);
    }

    @ProcessElement
    public ProcessContinuation process(
        RestrictionTracker<OffsetRange, Long> tracker, OutputReceiver<Long> out) {
      for (long n = tracker.currentRestriction().getFrom();
          n < Numbers.limit() || n == Numbers.TOTAL;
          n++) {
        if (!tracker.tryClaim(n)) {
          return ProcessContinuation.stop();
        }
        out.outputWithTimestamp(n, Numbers.timeOf(Numbers.TOTAL));
      }
      return ProcessContinuation.resume().withResumeDelay(Duration.millis(10));
    }
  }

  static final class RecordFn extends DoFn<Object, Void> {
    private final String step;
    private final Recording<Result> results;

    RecordFn(String step, Recording<Result> results) {
      this.step = step;
      this.results = results;
    }

    @ProcessElement
    public void process(ProcessContext context) {
      results.add(new Result(step, context.timestamp().getMillis(), describe(context.element())));
    }

    @SuppressWarnings("unchecked") // The job groups only rows.
    private static String describe(Object value) {
      if (value instanceof KV<?, ?> pair) {
        return pair.getKey() + " " + describe(pair.getValue());
      } else if (value instanceof CoGbkResult sides) {
        return describe(sides.getAll("all")) + describe(sides.getAll("odd"));
      }
      return (value instanceof Iterable<?> rows ? Rows.sorted((Iterable<Row>) rows) : value)
          .toString();
    }
  }
}

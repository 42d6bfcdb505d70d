package dev.strobe.flinktests.generated;

import dev.strobe.flinktests.ScenarioOptions;
import java.util.ArrayList;
import java.util.List;
import org.apache.beam.sdk.io.range.OffsetRange;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.PTransform;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.transforms.Redistribute;
import org.apache.beam.sdk.transforms.Reshuffle;
import org.apache.beam.sdk.transforms.Sum;
import org.apache.beam.sdk.transforms.splittabledofn.RestrictionTracker;
import org.apache.beam.sdk.transforms.splittabledofn.WatermarkEstimators;
import org.apache.beam.sdk.transforms.windowing.FixedWindows;
import org.apache.beam.sdk.transforms.windowing.GlobalWindow;
import org.apache.beam.sdk.transforms.windowing.Window;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.TimestampedValue;
import org.joda.time.Duration;
import org.joda.time.Instant;

/** Steps without user state, in which a savepoint may still catch elements. */
final class ElementSteps {
  private ElementSteps() {}

  static void reshuffle(Graph graph) {
    List<PTransform<PCollection<KV<String, Long>>, PCollection<KV<String, Long>>>> shuffles =
        List.of(
            Reshuffle.of(),
            Reshuffle.viaRandomKey(),
            Redistribute.byKey(),
            Redistribute.arbitrarily());
    graph.continueWith(Comparison.TIMED, graph.input().apply(graph.name(), graph.oneOf(shuffles)));
  }

  static void finishBundle(Graph graph) {
    graph.continueWith(
        Comparison.TIMED, graph.input().apply(graph.name(), ParDo.of(new FinishBundleFn())));
  }

  static void stableInput(Graph graph) {
    PCollection<KV<String, Long>> input = graph.input();
    PCollection<KV<String, Long>> stable = input.apply(graph.name(), ParDo.of(new StableFn()));
    graph.record(Comparison.TIMED, stable);
    // Flink's last watermark overtakes the waiting elements, so a window would drop them all.
    boolean endsOnFlink =
        graph.options.getStop() == ScenarioOptions.Stop.NEVER
            && graph.options.getRunner().getSimpleName().equals("FlinkRunner");
    graph.record(
        Comparison.EXACT,
        (endsOnFlink ? input : stable)
            .apply(graph.name(), Window.into(FixedWindows.of(Duration.standardMinutes(1))))
            .apply(graph.name(), Sum.longsPerKey()));
  }

  static void splittable(Graph graph) {
    graph.continueWith(
        Comparison.TIMED, graph.input().apply(graph.name(), ParDo.of(new SplittableFn())));
  }

  static final class FinishBundleFn extends DoFn<KV<String, Long>, KV<String, Long>> {
    private transient List<TimestampedValue<KV<String, Long>>> bundle;

    @StartBundle
    public void start() {
      bundle = new ArrayList<>();
    }

    @ProcessElement
    public void process(@Element KV<String, Long> element, @Timestamp Instant timestamp) {
      bundle.add(TimestampedValue.of(element, timestamp));
    }

    @FinishBundle
    public void finish(FinishBundleContext context) {
      for (TimestampedValue<KV<String, Long>> each : bundle) {
        context.output(each.getValue(), each.getTimestamp(), GlobalWindow.INSTANCE);
      }
    }
  }

  static final class StableFn extends DoFn<KV<String, Long>, KV<String, Long>> {
    @RequiresStableInput
    @ProcessElement
    public void process(@Element KV<String, Long> element, OutputReceiver<KV<String, Long>> out) {
      out.output(element);
    }
  }

  /** Makes three elements of some, and pauses between them. */
  @DoFn.UnboundedPerElement
  static final class SplittableFn extends DoFn<KV<String, Long>, KV<String, Long>> {
    @GetInitialRestriction
    public OffsetRange restriction(@Element KV<String, Long> element) {
      return new OffsetRange(0, element.getValue() % 7 == 0 ? 3 : 1);
    }

    @GetInitialWatermarkEstimatorState
    public Instant watermark(@Timestamp Instant timestamp) {
      return timestamp;
    }

    @NewWatermarkEstimator
    public WatermarkEstimators.Manual estimator(@WatermarkEstimatorState Instant watermark) {
      return new WatermarkEstimators.Manual(watermark);
    }

    @ProcessElement
    public ProcessContinuation process(
        @Element KV<String, Long> element,
        RestrictionTracker<OffsetRange, Long> tracker,
        OutputReceiver<KV<String, Long>> out) {
      long position = tracker.currentRestriction().getFrom();
      if (!tracker.tryClaim(position)) {
        return ProcessContinuation.stop();
      }
      out.output(KV.of(element.getKey(), element.getValue() * 3 + position));
      return position + 1 == tracker.currentRestriction().getTo()
          ? ProcessContinuation.stop()
          : ProcessContinuation.resume().withResumeDelay(Duration.millis(350));
    }
  }
}

package dev.strobe.flinktests.scenarios;

import dev.strobe.flinktests.Results;
import dev.strobe.flinktests.Scenario;
import dev.strobe.flinktests.ScenarioOptions;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.io.GenerateSequence;
import org.apache.beam.sdk.io.Read;
import org.apache.beam.sdk.io.range.OffsetRange;
import org.apache.beam.sdk.transforms.Create;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.MapElements;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.transforms.PeriodicImpulse;
import org.apache.beam.sdk.transforms.Values;
import org.apache.beam.sdk.transforms.Watch;
import org.apache.beam.sdk.transforms.splittabledofn.ManualWatermarkEstimator;
import org.apache.beam.sdk.transforms.splittabledofn.RestrictionTracker;
import org.apache.beam.sdk.transforms.splittabledofn.WatermarkEstimators;
import org.apache.beam.sdk.transforms.windowing.FixedWindows;
import org.apache.beam.sdk.transforms.windowing.Window;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.TimestampedValue;
import org.apache.beam.sdk.values.TypeDescriptors;
import org.joda.time.Duration;
import org.joda.time.Instant;

/**
 * One input of each kind. Most count from 0, and get to {@link #PAUSE} on Flink and to {@link #END}
 * on Strobe. The job never ends. The argument names a change that the user makes in the move.
 */
public final class SourceKinds implements Scenario {
  public static final int PAUSE = 5;
  public static final int END = 10;
  public static final int TICK_MILLIS = 50;
  public static final List<String> COUNTERS = List.of("queue", "watch", "bounded", "unbounded");

  @Override
  public void build(Pipeline pipeline, ScenarioOptions options) {
    String change = options.getArgument();
    boolean moved = options.getStop() == ScenarioOptions.Stop.NEVER;
    long end = moved ? END : PAUSE;
    Results.record(
        "one", pipeline.apply(change.equals("renamed") ? "Single" : "One", Create.of(0L)));
    Results.record(
        "three",
        pipeline.apply(change.equals("renamed") ? "Triple" : "Three", Create.of(0L, 1L, 2L)));
    if (change.equals("added")) {
      Results.record("new one", pipeline.apply("New one", Create.of(0L)));
      Results.record("new two", pipeline.apply("New two", Create.of(0L, 1L)));
    }
    Results.record(
        "sequence",
        pipeline.apply(
            "Sequence",
            GenerateSequence.from(change.equals("start") ? 1000 : 0)
                .withRate(40, Duration.standardSeconds(1))));
    Results.record(
        "ticks",
        pipeline
            .apply(
                "Ticks",
                PeriodicImpulse.create()
                    .withInterval(Duration.millis(TICK_MILLIS))
                    .stopAfter(Duration.standardSeconds(60)))
            .apply("Millis", MapElements.into(TypeDescriptors.longs()).via(Instant::getMillis)));
    String topic = change.equals("topic") ? "refunds" : "orders";
    String password = moved ? "new-Pw-77f3a91c" : "old-Pw-5be02d48";
    Results.record("queue", pipeline.apply("Queue", Read.from(new QueueSource(topic, password))));
    PCollection<Long> seed =
        pipeline.apply(
            "Seed", Create.timestamped(TimestampedValue.of(0L, Instant.ofEpochMilli(1000))));
    Results.record(
        "watch",
        seed.apply(
                "Watch",
                Watch.growthOf(new PollNumbers(end)).withPollInterval(Duration.millis(100)))
            .apply("Found", Values.create()));
    PCollection<Long> windowed =
        seed.apply("Window", Window.into(FixedWindows.of(Duration.millis(500))));
    Results.record("bounded", windowed.apply("Bounded", ParDo.of(new BoundedFn(end))));
    Results.record("unbounded", windowed.apply("Unbounded", ParDo.of(new UnboundedFn(end))));
  }

  @Override
  public boolean ends() {
    return false;
  }

  @Override
  public boolean readyToStop(List<String> output) {
    return Stream.concat(COUNTERS.stream(), Stream.of("sequence", "ticks"))
            .allMatch(name -> count(output, name) >= PAUSE)
        && count(output, "one") + count(output, "three") == 4;
  }

  private static long count(List<String> output, String name) {
    return output.stream().filter(line -> line.startsWith(name + "|")).count();
  }

  private static final class PollNumbers extends Watch.Growth.PollFn<Long, Long> {
    private static final long serialVersionUID = 1;
    private final long end;

    PollNumbers(long end) {
      this.end = end;
    }

    @Override
    public Watch.Growth.PollResult<Long> apply(Long seed, Context context) {
      return Watch.Growth.PollResult.incomplete(
          Instant.ofEpochMilli(2000), LongStream.range(0, end).boxed().toList());
    }
  }

  @DoFn.BoundedPerElement
  static final class BoundedFn extends DoFn<Long, Long> {
    private static final long serialVersionUID = 1;
    private final long end;

    BoundedFn(long end) {
      this.end = end;
    }

    @GetInitialRestriction
    public OffsetRange all() {
      return new OffsetRange(0, END);
    }

    @ProcessElement
    public ProcessContinuation process(
        RestrictionTracker<OffsetRange, Long> tracker, OutputReceiver<Long> out) {
      long next = tracker.currentRestriction().getFrom();
      for (; next < end && tracker.tryClaim(next); next++) {
        out.output(next);
      }
      return next == END
          ? ProcessContinuation.stop()
          : ProcessContinuation.resume().withResumeDelay(Duration.millis(100));
    }
  }

  /** Takes each timestamp from its estimator, so that its output shows the estimator's state. */
  @DoFn.UnboundedPerElement
  static final class UnboundedFn extends DoFn<Long, Long> {
    private static final long serialVersionUID = 1;
    private final long end;

    UnboundedFn(long end) {
      this.end = end;
    }

    @GetInitialRestriction
    public OffsetRange all() {
      return new OffsetRange(0, Long.MAX_VALUE);
    }

    @GetInitialWatermarkEstimatorState
    public Instant firstWatermark(@Timestamp Instant timestamp) {
      return timestamp;
    }

    @NewWatermarkEstimator
    public WatermarkEstimators.Manual estimator(@WatermarkEstimatorState Instant state) {
      return new WatermarkEstimators.Manual(state);
    }

    @ProcessElement
    public ProcessContinuation process(
        RestrictionTracker<OffsetRange, Long> tracker,
        ManualWatermarkEstimator<Instant> estimator,
        OutputReceiver<Long> out) {
      for (long next = tracker.currentRestriction().getFrom();
          next < end && tracker.tryClaim(next);
          next++) {
        out.outputWithTimestamp(next, estimator.currentWatermark());
        estimator.setWatermark(estimator.currentWatermark().plus(Duration.millis(1)));
      }
      return ProcessContinuation.resume().withResumeDelay(Duration.millis(100));
    }
  }
}

package dev.strobe.validation.model;

import static org.apache.beam.sdk.values.TypeDescriptors.integers;
import static org.assertj.core.api.Assertions.assertThat;

import dev.strobe.validation.support.InBothModes;
import dev.strobe.validation.support.Job;
import dev.strobe.validation.support.Recording;
import java.util.List;
import java.util.Objects;
import org.apache.beam.sdk.coders.VarIntCoder;
import org.apache.beam.sdk.state.StateSpec;
import org.apache.beam.sdk.state.StateSpecs;
import org.apache.beam.sdk.state.TimeDomain;
import org.apache.beam.sdk.state.Timer;
import org.apache.beam.sdk.state.TimerSpec;
import org.apache.beam.sdk.state.TimerSpecs;
import org.apache.beam.sdk.state.ValueState;
import org.apache.beam.sdk.testing.TestStream;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.transforms.Sum;
import org.apache.beam.sdk.transforms.Values;
import org.apache.beam.sdk.transforms.WithKeys;
import org.apache.beam.sdk.transforms.windowing.AfterProcessingTime;
import org.apache.beam.sdk.transforms.windowing.Repeatedly;
import org.apache.beam.sdk.transforms.windowing.Window;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.PCollection;
import org.joda.time.Duration;

class TestStreamTest {
  private static final Duration HOUR = Duration.standardHours(1);
  private static final Duration OVER_AN_HOUR = Duration.standardMinutes(61);

  private final Recording<Integer> results = new Recording<>();

  @InBothModes
  void aProcessingTimeTriggerFiresThroughSeveralGroupings(Job job) {
    TestStream<Integer> script =
        TestStream.create(VarIntCoder.of())
            .addElements(1, 2)
            .addElements(3)
            .advanceProcessingTime(OVER_AN_HOUR)
            .advanceProcessingTime(OVER_AN_HOUR)
            .advanceProcessingTime(OVER_AN_HOUR)
            .addElements(10, 20)
            .advanceProcessingTime(OVER_AN_HOUR)
            .advanceProcessingTime(OVER_AN_HOUR)
            .advanceProcessingTime(OVER_AN_HOUR)
            .addElements(100)
            .advanceWatermarkToInfinity();

    job.start(
        pipeline ->
            results.collect(
                pipeline
                    .apply(script)
                    .apply(
                        Window.<Integer>configure()
                            .triggering(
                                Repeatedly.forever(
                                    AfterProcessingTime.pastFirstElementInPane().plusDelayOf(HOUR)))
                            .discardingFiredPanes())
                    .apply(
                        WithKeys.<Integer, Integer>of(number -> number % 2).withKeyType(integers()))
                    .apply(Sum.integersPerKey())
                    .apply(Values.create())
                    .apply(Sum.integersGlobally().withoutDefaults())));
    job.awaitDone();

    // The end of the window may add an empty pane.
    assertThat(results.items()).filteredOn(sum -> sum != 0).containsExactly(6, 30, 100);
  }

  @InBothModes
  void processingTimeTimersInSeveralStagesFollowTheScriptsClock(Job job) {
    TestStream<Integer> script =
        TestStream.create(VarIntCoder.of())
            .addElements(1)
            .advanceProcessingTime(Duration.standardMinutes(59))
            .addElements(2)
            .advanceProcessingTime(Duration.standardMinutes(2))
            // The first stage has passed on 3.
            .addElements(10)
            .advanceProcessingTime(OVER_AN_HOUR)
            .advanceProcessingTime(OVER_AN_HOUR)
            .addElements(100)
            .advanceProcessingTime(OVER_AN_HOUR)
            .advanceProcessingTime(OVER_AN_HOUR)
            .advanceWatermarkToInfinity();
    Recording<Integer> afterFirstStage = new Recording<>();

    job.start(
        pipeline -> {
          PCollection<Integer> sums = sumHourly(pipeline.apply(script), "first");
          afterFirstStage.collect(sums);
          results.collect(sumHourly(sums, "second"));
        });
    job.awaitDone();

    assertThat(afterFirstStage.items()).containsExactly(3, 10, 100);
    // The 10 reaches the second stage just as its timer for the 3 is due, so either may be first.
    assertThat(results.items()).isIn(List.of(3, 10, 100), List.of(13, 100));
  }

  private static PCollection<Integer> sumHourly(PCollection<Integer> numbers, String stage) {
    return numbers
        .apply("Key " + stage, WithKeys.of(stage))
        .apply(stage, ParDo.of(new SumAnHourLaterFn()));
  }

  static final class SumAnHourLaterFn extends DoFn<KV<String, Integer>, Integer> {
    @StateId("sum")
    private final StateSpec<ValueState<Integer>> sumSpec = StateSpecs.value();

    @TimerId("flush")
    private final TimerSpec flushSpec = TimerSpecs.timer(TimeDomain.PROCESSING_TIME);

    @ProcessElement
    public void process(
        @Element KV<String, Integer> element,
        @StateId("sum") ValueState<Integer> sum,
        @TimerId("flush") Timer flush) {
      Integer soFar = sum.read();
      if (soFar == null) {
        flush.offset(HOUR).setRelative();
      }
      sum.write(Objects.requireNonNullElse(soFar, 0) + element.getValue());
    }

    @OnTimer("flush")
    public void onFlush(@StateId("sum") ValueState<Integer> sum, OutputReceiver<Integer> out) {
      out.output(sum.read());
      sum.clear();
    }
  }
}

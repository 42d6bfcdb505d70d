package dev.strobe.flinktests.scenarios;

import dev.strobe.flinktests.Results;
import dev.strobe.flinktests.Scenario;
import dev.strobe.flinktests.ScenarioOptions;
import dev.strobe.flinktests.Script;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.coders.VarLongCoder;
import org.apache.beam.sdk.state.StateSpec;
import org.apache.beam.sdk.state.StateSpecs;
import org.apache.beam.sdk.state.TimeDomain;
import org.apache.beam.sdk.state.Timer;
import org.apache.beam.sdk.state.TimerSpec;
import org.apache.beam.sdk.state.TimerSpecs;
import org.apache.beam.sdk.state.ValueState;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.transforms.Sum;
import org.apache.beam.sdk.transforms.windowing.FixedWindows;
import org.apache.beam.sdk.transforms.windowing.Window;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.PCollection;
import org.joda.time.Duration;
import org.joda.time.Instant;

/**
 * The first record after the stop is for a window that has expired. Meanwhile a timer holds the
 * watermark of one branch back, so that its output must not be taken for late.
 */
public final class FarTooLate implements Scenario {
  @Override
  public void build(Pipeline pipeline, ScenarioOptions options) {
    PCollection<KV<String, Long>> input =
        new Script(1)
            .add("a", 1, 100)
            .watermark(5000)
            .settle()
            .stop()
            .addAtOnce("a", 20, 200)
            .add("a", 300, 5100)
            .read(pipeline, "Read");
    PCollection<KV<String, Long>> windowed = input.apply("Window", inSeconds());

    Results.record("sums", windowed.apply("Sum", Sum.longsPerKey()));
    Results.record("seen", windowed.apply("See", ParDo.of(new SeeFn())));
    Results.record(
        "held",
        input
            .apply("Hold", ParDo.of(new HoldFirstFn()))
            .apply("Window held", inSeconds())
            .apply("Sum held", Sum.longsPerKey()));
  }

  private static Window<KV<String, Long>> inSeconds() {
    return Window.into(FixedWindows.of(Duration.standardSeconds(1)));
  }

  static final class SeeFn extends DoFn<KV<String, Long>, Long> {
    private static final long serialVersionUID = 1;

    @StateId("unused")
    final StateSpec<ValueState<Long>> unusedSpec = StateSpecs.value(VarLongCoder.of());

    @ProcessElement
    public void process(@Element KV<String, Long> element, OutputReceiver<Long> out) {
      out.output(element.getValue());
    }
  }

  static final class HoldFirstFn extends DoFn<KV<String, Long>, KV<String, Long>> {
    private static final long serialVersionUID = 1;

    @TimerId("release")
    final TimerSpec releaseSpec = TimerSpecs.timer(TimeDomain.EVENT_TIME);

    @ProcessElement
    public void process(
        @Element KV<String, Long> element,
        @Timestamp Instant timestamp,
        @TimerId("release") Timer release) {
      if (element.getValue() == 1) {
        release.withOutputTimestamp(timestamp).set(Instant.ofEpochMilli(9000));
      }
    }

    @OnTimer("release")
    public void release(@Key String key, OutputReceiver<KV<String, Long>> out) {
      out.output(KV.of(key, 1L));
    }
  }
}

package dev.strobe.flinktests.scenarios;

import dev.strobe.flinktests.Results;
import dev.strobe.flinktests.Scenario;
import dev.strobe.flinktests.ScenarioOptions;
import dev.strobe.flinktests.Script;
import java.util.List;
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
import org.apache.beam.sdk.transforms.windowing.FixedWindows;
import org.apache.beam.sdk.transforms.windowing.Window;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.PCollection;
import org.joda.time.Duration;

/** Two processing-time timers are set at the stop: one is live, and one has outlived its window. */
public final class ProcessingTimers implements Scenario {
  @Override
  public void build(Pipeline pipeline, ScenarioOptions options) {
    PCollection<KV<String, Long>> input =
        new Script(1).add("a", 1, 100).watermark(5000).settle().stop().read(pipeline, "Read");

    Results.record("live", input.apply("Live", ParDo.of(new RemindFn())));
    Results.record(
        "expired",
        input
            .apply("Window", Window.into(FixedWindows.of(Duration.standardSeconds(1))))
            .apply("Expired", ParDo.of(new ExpiringFn())));
  }

  /** When the input ends, Strobe fires a live timer early, and Flink drops it. */
  @Override
  public List<String> comparable(List<String> output) {
    return output.stream().filter(line -> !line.startsWith("live|")).toList();
  }

  static final class RemindFn extends DoFn<KV<String, Long>, String> {
    private static final long serialVersionUID = 1;

    @StateId("value")
    final StateSpec<ValueState<Long>> valueSpec = StateSpecs.value(VarLongCoder.of());

    @TimerId("remind")
    final TimerSpec remindSpec = TimerSpecs.timer(TimeDomain.PROCESSING_TIME);

    @ProcessElement
    public void process(
        @Element KV<String, Long> element,
        @StateId("value") ValueState<Long> value,
        @TimerId("remind") Timer remind) {
      value.write(element.getValue());
      remind.offset(Duration.standardHours(1)).setRelative();
    }

    @OnTimer("remind")
    public void remind(@Key String key, OutputReceiver<String> out) {
      out.output("reminded " + key);
    }
  }

  static final class ExpiringFn extends DoFn<KV<String, Long>, String> {
    private static final long serialVersionUID = 1;

    @StateId("unused")
    final StateSpec<ValueState<Long>> unusedSpec = StateSpecs.value(VarLongCoder.of());

    @TimerId("remind")
    final TimerSpec remindSpec = TimerSpecs.timer(TimeDomain.PROCESSING_TIME);

    @ProcessElement
    public void process(@TimerId("remind") Timer remind) {
      remind.offset(Duration.standardHours(1)).setRelative();
    }

    @OnTimer("remind")
    public void remind(@Key String key, OutputReceiver<String> out) {
      out.output("reminded " + key);
    }

    @OnWindowExpiration
    public void expire(@Key String key, OutputReceiver<String> out) {
      out.output("expired " + key);
    }
  }
}

package dev.strobe.flinktests.scenarios;

import dev.strobe.flinktests.Results;
import dev.strobe.flinktests.Scenario;
import dev.strobe.flinktests.ScenarioOptions;
import dev.strobe.flinktests.Script;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.coders.VarLongCoder;
import org.apache.beam.sdk.state.StateSpec;
import org.apache.beam.sdk.state.StateSpecs;
import org.apache.beam.sdk.state.ValueState;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.transforms.Sum;
import org.apache.beam.sdk.transforms.windowing.FixedWindows;
import org.apache.beam.sdk.transforms.windowing.Window;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.PCollection;
import org.joda.time.Duration;

/** A combine and a stateful DoFn. The argument {@code renamed} or {@code removed} changes them. */
public final class NamedSteps implements Scenario {
  @Override
  public void build(Pipeline pipeline, ScenarioOptions options) {
    boolean renamed = options.getArgument().equals("renamed");
    PCollection<KV<String, Long>> input =
        Script.random(options.getSeed(), 2, 3, 40).read(pipeline, "Read");
    Results.record(
        "sums",
        input
            .apply("Window", Window.into(FixedWindows.of(Duration.millis(500))))
            .apply(renamed ? "Totals/Sum" : "Sum", Sum.longsPerKey()));
    if (!options.getArgument().equals("removed")) {
      Results.record(
          "counts",
          input.apply(renamed ? "Number" : "Count", ParDo.of(renamed ? new Later() : new Tally())));
    }
  }

  static class Tally extends DoFn<KV<String, Long>, String> {
    private static final long serialVersionUID = 1;

    @StateId("count")
    final StateSpec<ValueState<Long>> count = StateSpecs.value(VarLongCoder.of());

    @ProcessElement
    public void process(
        @Element KV<String, Long> element,
        @StateId("count") ValueState<Long> state,
        OutputReceiver<String> out) {
      Long before = state.read();
      long now = before == null ? 1 : before + 1;
      state.write(now);
      out.output(element.getKey() + " " + now);
    }
  }

  /** The same code under another class name. */
  static final class Later extends DoFn<KV<String, Long>, String> {
    private static final long serialVersionUID = 1;

    @StateId("count")
    final StateSpec<ValueState<Long>> count = StateSpecs.value(VarLongCoder.of());

    @ProcessElement
    public void process(
        @Element KV<String, Long> element,
        @StateId("count") ValueState<Long> state,
        OutputReceiver<String> out) {
      new Tally().process(element, state, out);
    }
  }
}

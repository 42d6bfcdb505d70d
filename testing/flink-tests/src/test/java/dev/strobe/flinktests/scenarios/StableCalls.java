package dev.strobe.flinktests.scenarios;

import dev.strobe.flinktests.Results;
import dev.strobe.flinktests.Scenario;
import dev.strobe.flinktests.ScenarioOptions;
import dev.strobe.flinktests.Script;
import java.util.List;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.state.StateSpec;
import org.apache.beam.sdk.state.StateSpecs;
import org.apache.beam.sdk.state.TimeDomain;
import org.apache.beam.sdk.state.Timer;
import org.apache.beam.sdk.state.TimerSpec;
import org.apache.beam.sdk.state.TimerSpecs;
import org.apache.beam.sdk.state.ValueState;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.Flatten;
import org.apache.beam.sdk.transforms.GroupByKey;
import org.apache.beam.sdk.transforms.MapElements;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.transforms.Values;
import org.apache.beam.sdk.transforms.WithKeys;
import org.apache.beam.sdk.transforms.windowing.FixedWindows;
import org.apache.beam.sdk.transforms.windowing.Window;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.PCollectionList;
import org.apache.beam.sdk.values.TypeDescriptors;
import org.joda.time.Duration;

/**
 * DoFns that require stable input. Flink stops soon after a checkpoint, when timers have fired into
 * their buffer. It makes the buffered calls as it stops, so results are grouped until the end.
 */
public final class StableCalls implements Scenario {
  /** The only result. Flink cannot run this job to its end, as it fires no timer in a drain. */
  public static final String CALLS =
      "[a 1, a 3 after 1, a 5 after 3, a timer, b 2, b 4 after 2, b timer, plain 1, plain 2, plain 3, plain 4, plain 5]";

  private static final String SEEN = "seen";

  @Override
  public void build(Pipeline pipeline, ScenarioOptions options) {
    PCollection<KV<String, Long>> input =
        new Script(1)
            .add("a", 1, 10)
            .add("b", 2, 20)
            .add("a", 3, 30)
            .add("b", 4, 40)
            .watermark(200)
            .stop()
            .add("a", 5, 300)
            .read(pipeline, "Read");
    PCollection<String> keyed = input.apply("Keyed", ParDo.of(new KeyedFn()));
    // What the first DoFn emits after a checkpoint waits here for the next.
    PCollection<String> relayed =
        PCollectionList.of(keyed)
            .and(
                input.apply(
                    "Plain",
                    MapElements.into(TypeDescriptors.strings())
                        .via(pair -> "plain " + pair.getValue())))
            .apply(Flatten.pCollections())
            .apply("Relay", ParDo.of(new RelayFn()));
    Results.record(SEEN, keyed);
    Results.record(
        "calls",
        relayed
            .apply(Window.into(FixedWindows.of(Duration.standardDays(1))))
            .apply(WithKeys.of("all"))
            .apply(GroupByKey.create())
            .apply(Values.create()));
  }

  @Override
  public boolean readyToStop(List<String> output) {
    return output.size() >= 4;
  }

  @Override
  public List<String> comparable(List<String> output) {
    return output.stream()
        .filter(line -> !line.startsWith(SEEN))
        .map(line -> line.split("\\|", -1)[1])
        .toList();
  }

  static final class KeyedFn extends DoFn<KV<String, Long>, String> {
    private static final long serialVersionUID = 1;

    @StateId("last")
    private final StateSpec<ValueState<Long>> lastSpec = StateSpecs.value();

    @TimerId("timer")
    private final TimerSpec timerSpec = TimerSpecs.timer(TimeDomain.PROCESSING_TIME);

    @RequiresStableInput
    @ProcessElement
    public void process(
        ProcessContext context,
        @StateId("last") ValueState<Long> last,
        @TimerId("timer") Timer timer) {
      KV<String, Long> pair = context.element();
      Long previous = last.read();
      context.output(
          pair.getKey() + " " + pair.getValue() + (previous == null ? "" : " after " + previous));
      if (previous == null) {
        timer.offset(Duration.ZERO).setRelative();
      }
      last.write(pair.getValue());
    }

    @OnTimer("timer")
    public void onTimer(OnTimerContext context, @StateId("last") ValueState<Long> last) {
      // Flink's runner gives a buffered timer no key.
      context.output(last.read() % 2 == 1 ? "a timer" : "b timer");
    }
  }

  private static final class RelayFn extends DoFn<String, String> {
    private static final long serialVersionUID = 1;

    @RequiresStableInput
    @ProcessElement
    public void process(ProcessContext context) {
      context.output(context.element());
    }
  }
}

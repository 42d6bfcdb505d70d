package dev.strobe.flinktests.scenarios;

import dev.strobe.flinktests.Results;
import dev.strobe.flinktests.Scenario;
import dev.strobe.flinktests.ScenarioOptions;
import dev.strobe.flinktests.Script;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.coders.StringUtf8Coder;
import org.apache.beam.sdk.coders.VarLongCoder;
import org.apache.beam.sdk.state.BagState;
import org.apache.beam.sdk.state.MapState;
import org.apache.beam.sdk.state.StateSpec;
import org.apache.beam.sdk.state.StateSpecs;
import org.apache.beam.sdk.state.TimeDomain;
import org.apache.beam.sdk.state.Timer;
import org.apache.beam.sdk.state.TimerSpec;
import org.apache.beam.sdk.state.TimerSpecs;
import org.apache.beam.sdk.state.ValueState;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.PCollection;
import org.joda.time.Instant;

/** Known contents in each shape of state that a savepoint's files have. */
public final class StoredShapes implements Scenario {
  /** The length of the last two needs more than one byte, and the last is more than a block. */
  public static final List<String> KEYS =
      Stream.concat(
              IntStream.range(0, 20).mapToObj(i -> "k" + i),
              Stream.of("", "é".repeat(150), "long".repeat(17_000)))
          .toList();

  @Override
  public void build(Pipeline pipeline, ScenarioOptions options) {
    Script script = new Script(2);
    KEYS.forEach(key -> script.add(key, 1, 10).add(key, 2, 20));
    PCollection<KV<String, Long>> input = script.stop().read(pipeline, "Read");
    Results.record("sum", input.apply("Remember", ParDo.of(new Remember())));
    // Flink cannot end a job while elements wait for a checkpoint.
    if (options.getStop() != ScenarioOptions.Stop.NEVER) {
      input.apply("Wait", ParDo.of(new WaitForCheckpoint()));
    }
  }

  static final class Remember extends DoFn<KV<String, Long>, Long> {
    @StateId("sum")
    private final StateSpec<ValueState<Long>> sumSpec = StateSpecs.value(VarLongCoder.of());

    @StateId("all")
    private final StateSpec<BagState<Long>> allSpec = StateSpecs.bag(VarLongCoder.of());

    @StateId("named")
    private final StateSpec<MapState<String, Long>> namedSpec =
        StateSpecs.map(StringUtf8Coder.of(), VarLongCoder.of());

    @TimerId("später")
    private final TimerSpec timerSpec = TimerSpecs.timer(TimeDomain.EVENT_TIME);

    @ProcessElement
    public void process(
        @Element KV<String, Long> element,
        @StateId("sum") ValueState<Long> sum,
        @StateId("all") BagState<Long> all,
        @StateId("named") MapState<String, Long> named,
        @TimerId("später") Timer timer) {
      long value = element.getValue();
      Long before = sum.read();
      sum.write(before == null ? value : before + value);
      all.add(value);
      named.put("n" + value, value);
      timer.set(Instant.ofEpochMilli(1000 + value));
    }

    @OnTimer("später")
    public void report(@StateId("sum") ValueState<Long> sum, OutputReceiver<Long> out) {
      out.output(sum.read());
    }
  }

  /** Flink keeps its input in operator state, beside a list that Kryo writes. */
  private static final class WaitForCheckpoint extends DoFn<KV<String, Long>, Void> {
    @RequiresStableInput
    @ProcessElement
    public void process() {}
  }
}

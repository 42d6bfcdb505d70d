package dev.strobe.flinktests.scenarios;

import dev.strobe.flinktests.Results;
import dev.strobe.flinktests.Scenario;
import dev.strobe.flinktests.ScenarioOptions;
import dev.strobe.flinktests.Script;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.schemas.logicaltypes.Timestamp;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.transforms.Sum;
import org.apache.beam.sdk.transforms.windowing.BoundedWindow;
import org.apache.beam.sdk.transforms.windowing.FixedWindows;
import org.apache.beam.sdk.transforms.windowing.Window;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.PCollectionTuple;
import org.apache.beam.sdk.values.TupleTag;
import org.apache.beam.sdk.values.TupleTagList;
import org.joda.time.Duration;
import org.joda.time.Instant;

/**
 * A DoFn that emits only when its bundle ends, to one of two outputs of the same type. The argument
 * "broken" makes it fail to start, and "renamed" gives it another name.
 */
public final class BundleOutput implements Scenario {
  @Override
  public void build(Pipeline pipeline, ScenarioOptions options) {
    BatchFn batch = new BatchFn();
    PCollectionTuple batched =
        Script.random(options.getSeed(), 2, 5, 120)
            .read(pipeline, "Read")
            .apply("Window", Window.into(FixedWindows.of(Duration.millis(300))))
            .apply(
                options.getArgument().equals("renamed") ? "Collect" : "Batch",
                ParDo.of(batch).withOutputTags(batch.even, TupleTagList.of(batch.odd)));
    Results.record("even", batched.get(batch.even));
    Results.record("odd", batched.get(batch.odd).apply("Sum", Sum.longsPerKey()));
  }

  static final class BatchFn extends DoFn<KV<String, Long>, KV<String, Long>> {
    private static final long serialVersionUID = 1;
    final TupleTag<KV<String, Long>> even = new TupleTag<>() {};
    final TupleTag<KV<String, Long>> odd = new TupleTag<>() {};

    private transient List<Consumer<FinishBundleContext>> batch;

    @DoFn.Setup
    public void setUp(PipelineOptions options) {
      if (options.as(ScenarioOptions.class).getArgument().equals("broken")) {
        throw new IllegalStateException("It is broken");
      }
    }

    @StartBundle
    public void start() {
      batch = new ArrayList<>();
    }

    @ProcessElement
    public void process(
        @Element KV<String, Long> pair, @Timestamp Instant time, BoundedWindow window) {
      batch.add(
          context -> context.output(pair.getValue() % 2 == 0 ? even : odd, pair, time, window));
    }

    @FinishBundle
    public void finish(FinishBundleContext context) {
      batch.forEach(output -> output.accept(context));
    }
  }
}

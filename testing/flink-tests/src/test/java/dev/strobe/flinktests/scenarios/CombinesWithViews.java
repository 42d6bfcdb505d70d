package dev.strobe.flinktests.scenarios;

import dev.strobe.flinktests.Results;
import dev.strobe.flinktests.Scenario;
import dev.strobe.flinktests.ScenarioOptions;
import dev.strobe.flinktests.Script;
import java.util.List;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.transforms.Combine;
import org.apache.beam.sdk.transforms.CombineWithContext;
import org.apache.beam.sdk.transforms.Create;
import org.apache.beam.sdk.transforms.GroupByKey;
import org.apache.beam.sdk.transforms.Sum;
import org.apache.beam.sdk.transforms.View;
import org.apache.beam.sdk.transforms.windowing.FixedWindows;
import org.apache.beam.sdk.transforms.windowing.Sessions;
import org.apache.beam.sdk.transforms.windowing.Window;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.PCollectionView;
import org.joda.time.Duration;

/**
 * Combines that read a side input, which is itself combined from bounded input. With the argument
 * "open", the one that Flink runs whole has a window that has not fired.
 */
public final class CombinesWithViews implements Scenario {
  @Override
  public void build(Pipeline pipeline, ScenarioOptions options) {
    PCollectionView<Long> factor =
        pipeline
            .apply("Parts", Create.of(4L, 6L))
            .apply("Factor", Sum.longsGlobally())
            .apply("View", View.asSingleton());
    Script script = new Script(1).add("a", 1, 100).add("a", 2, 900).watermark(1100);
    if ("open".equals(options.getArgument())) {
      script.add("b", 3, 1200);
    }
    script.settle().stop().add("a", 4, 950).add("b", 5, 1300).settle();
    PCollection<KV<String, Long>> input = script.read(pipeline, "Read");

    PCollection<KV<String, Long>> fixed =
        input.apply(
            "Fixed",
            Window.<KV<String, Long>>into(FixedWindows.of(Duration.standardSeconds(1)))
                .withAllowedLateness(Duration.standardSeconds(5))
                .discardingFiredPanes());
    Combine.PerKey<String, Long, Long> scale =
        Combine.<String, Long, Long>perKey(new ScaledSum(factor)).withSideInputs(factor);
    Results.record("whole", fixed.apply("Whole", scale));
    Results.record(
        "grouped",
        fixed
            .apply("Group", GroupByKey.create())
            .apply(
                "Grouped",
                Combine.<String, Long, Long>groupedValues(new ScaledSum(factor))
                    .withSideInputs(factor)));
    Results.record(
        "sessions",
        input
            .apply("Gaps", Window.into(Sessions.withGapDuration(Duration.millis(500))))
            .apply("Sessions", scale));
  }

  /** At the end of time, Flink fires a window for each of its two timers, the second time empty. */
  @Override
  public List<String> comparable(List<String> output) {
    return output.stream().filter(line -> !line.contains("=0|")).toList();
  }

  static final class ScaledSum extends CombineWithContext.CombineFnWithContext<Long, Long, Long> {
    private static final long serialVersionUID = 1;
    private final PCollectionView<Long> factor;

    ScaledSum(PCollectionView<Long> factor) {
      this.factor = factor;
    }

    @Override
    public Long createAccumulator(CombineWithContext.Context context) {
      return 0L;
    }

    @Override
    public Long addInput(Long sum, Long value, CombineWithContext.Context context) {
      return sum + value * context.sideInput(factor);
    }

    @Override
    public Long mergeAccumulators(Iterable<Long> sums, CombineWithContext.Context context) {
      long total = 0;
      for (long sum : sums) {
        total += sum;
      }
      return total;
    }

    @Override
    public Long extractOutput(Long sum, CombineWithContext.Context context) {
      return sum;
    }
  }
}

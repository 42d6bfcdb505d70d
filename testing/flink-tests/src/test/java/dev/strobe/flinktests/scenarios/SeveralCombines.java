package dev.strobe.flinktests.scenarios;

import dev.strobe.flinktests.Results;
import dev.strobe.flinktests.Scenario;
import dev.strobe.flinktests.ScenarioOptions;
import dev.strobe.flinktests.Script;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.transforms.Combine;
import org.apache.beam.sdk.transforms.Create;
import org.apache.beam.sdk.transforms.Max;
import org.apache.beam.sdk.transforms.Values;
import org.apache.beam.sdk.transforms.View;
import org.apache.beam.sdk.transforms.windowing.AfterPane;
import org.apache.beam.sdk.transforms.windowing.AfterWatermark;
import org.apache.beam.sdk.transforms.windowing.FixedWindows;
import org.apache.beam.sdk.transforms.windowing.Window;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.PCollectionView;
import org.joda.time.Duration;

/**
 * Two combines with side inputs. One accumulates over early panes, and the other has elements that
 * wait for its view. With the argument "twins", both have the same coders.
 */
public final class SeveralCombines implements Scenario {
  @Override
  public void build(Pipeline pipeline, ScenarioOptions options) {
    PCollection<KV<String, Long>> fixed =
        new Script(1)
            .add("a", 1, 100)
            .settle()
            .add("a", 2, 200)
            .settle()
            .add("a", 3, 300)
            .settle()
            .stop()
            .add("a", 4, 400)
            .settle()
            .add("a", 5, 500)
            .settle()
            .read(pipeline, "Read")
            .apply("Fixed", Window.into(FixedWindows.of(Duration.standardSeconds(1))));
    PCollectionView<Long> factor =
        pipeline.apply("Factor", Create.of(10L)).apply("View", View.asSingleton());
    Results.record(
        "early",
        fixed
            .apply(
                "Pairs",
                Window.<KV<String, Long>>configure()
                    .triggering(
                        AfterWatermark.pastEndOfWindow()
                            .withEarlyFirings(AfterPane.elementCountAtLeast(2)))
                    .withAllowedLateness(Duration.ZERO)
                    .accumulatingFiredPanes())
            .apply("Early", scaledBy(factor)));
    PCollection<Long> values = fixed.apply("Values", Values.create());
    PCollectionView<Long> most = values.apply("Most", Max.longsGlobally().asSingletonView());
    if (options.getArgument().equals("twins")) {
      Results.record("waiting", fixed.apply("Waiting", scaledBy(most)));
    } else {
      Results.record(
          "waiting",
          values.apply(
              "Waiting",
              Combine.globally(new CombinesWithViews.ScaledSum(most))
                  .withSideInputs(most)
                  .withoutDefaults()));
    }
  }

  private static Combine.PerKey<String, Long, Long> scaledBy(PCollectionView<Long> view) {
    return Combine.<String, Long, Long>perKey(new CombinesWithViews.ScaledSum(view))
        .withSideInputs(view);
  }
}

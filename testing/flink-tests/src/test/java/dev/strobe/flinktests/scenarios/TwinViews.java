package dev.strobe.flinktests.scenarios;

import dev.strobe.flinktests.Results;
import dev.strobe.flinktests.Scenario;
import dev.strobe.flinktests.ScenarioOptions;
import dev.strobe.flinktests.Script;
import java.util.List;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.transforms.Create;
import org.apache.beam.sdk.transforms.Filter;
import org.apache.beam.sdk.transforms.ParDo;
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
 * Two views that nothing but their order tells apart, and a singleton whose next value has not
 * fired. The argument "swapped" makes the two in the other order, and "shared" gives one a second
 * reader.
 */
public final class TwinViews implements Scenario {
  @Override
  public void build(Pipeline pipeline, ScenarioOptions options) {
    PCollection<KV<String, Long>> input =
        new Script(1).add("a", 1, 100).settle().stop().add("a", 2, 200).read(pipeline, "Read");
    PCollection<Long> least = pipeline.apply("Least", Create.of(10L));
    PCollection<Long> most = pipeline.apply("Most", Create.of(90L));
    PCollectionView<Long> low;
    PCollectionView<Long> high;
    if (options.getArgument().contains("swapped")) {
      high = most.apply("High", View.asSingleton());
      low = least.apply("Low", View.asSingleton());
    } else {
      low = least.apply("Low", View.asSingleton());
      high = most.apply("High", View.asSingleton());
    }
    show("Both", input, List.of(low, high));
    if (options.getArgument().contains("shared")) {
      show("One", input, List.of(low));
    }
    PCollection<KV<String, Long>> windowed =
        input.apply(
            "Window",
            Window.<KV<String, Long>>into(FixedWindows.of(Duration.standardSeconds(1)))
                .triggering(
                    AfterWatermark.pastEndOfWindow()
                        .withLateFirings(AfterPane.elementCountAtLeast(1)))
                .withAllowedLateness(Duration.standardSeconds(1))
                .withOnTimeBehavior(Window.OnTimeBehavior.FIRE_IF_NON_EMPTY)
                .discardingFiredPanes());
    PCollectionView<Long> held =
        windowed
            .apply("Values", Values.create())
            .apply("First", Filter.equal(1L))
            .apply("Held", View.asSingleton());
    show("Waiting", windowed, List.of(held));
  }

  @Override
  public boolean readyToStop(List<String> output) {
    return output.stream().anyMatch(line -> line.startsWith("Both|"));
  }

  private static void show(
      String name, PCollection<KV<String, Long>> input, List<PCollectionView<?>> views) {
    Results.record(
        name, input.apply(name, ParDo.of(new SideInputViews.ShowFn(views)).withSideInputs(views)));
  }
}

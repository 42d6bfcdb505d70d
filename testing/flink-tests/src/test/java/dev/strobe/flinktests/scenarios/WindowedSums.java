package dev.strobe.flinktests.scenarios;

import dev.strobe.flinktests.Results;
import dev.strobe.flinktests.Scenario;
import dev.strobe.flinktests.ScenarioOptions;
import dev.strobe.flinktests.Script;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.transforms.Sum;
import org.apache.beam.sdk.transforms.windowing.FixedWindows;
import org.apache.beam.sdk.transforms.windowing.Window;
import org.joda.time.Duration;

/** A sum for each key and half second. */
public final class WindowedSums implements Scenario {
  @Override
  public void build(Pipeline pipeline, ScenarioOptions options) {
    Results.record(
        "sums",
        Script.random(options.getSeed(), 2, 5, 200)
            .read(pipeline, "Read")
            .apply("Window", Window.into(FixedWindows.of(Duration.millis(500))))
            .apply("Sum", Sum.longsPerKey()));
  }
}

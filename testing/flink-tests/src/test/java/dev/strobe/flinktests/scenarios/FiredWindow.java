package dev.strobe.flinktests.scenarios;

import dev.strobe.flinktests.Results;
import dev.strobe.flinktests.Scenario;
import dev.strobe.flinktests.ScenarioOptions;
import dev.strobe.flinktests.Script;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.transforms.Sum;
import org.apache.beam.sdk.transforms.windowing.FixedWindows;
import org.apache.beam.sdk.transforms.windowing.Window;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.PCollection;
import org.joda.time.Duration;

/**
 * Only a fired window tells the watermark, since this script's reader cannot before it starts. The
 * first record after the stop is for a window that has expired.
 */
public final class FiredWindow implements Scenario {
  @Override
  public void build(Pipeline pipeline, ScenarioOptions options) {
    PCollection<KV<String, Long>> windowed =
        new Script(1)
            .add("a", 1, 100)
            .add("b", 2, 7100)
            .watermark(9000)
            .settle()
            .stop()
            .addAtOnce("a", 20, 200)
            .add("b", 300, 9100)
            .read(pipeline, Script.MUTE)
            .apply(
                "Window",
                Window.<KV<String, Long>>into(FixedWindows.of(Duration.standardSeconds(1)))
                    .withAllowedLateness(
                        Duration.standardSeconds(2), Window.ClosingBehavior.FIRE_IF_NON_EMPTY)
                    .withOnTimeBehavior(Window.OnTimeBehavior.FIRE_IF_NON_EMPTY)
                    .discardingFiredPanes());
    Results.record("sums", windowed.apply("Sum", Sum.longsPerKey()));
    Results.record("seen", windowed.apply("See", ParDo.of(new FarTooLate.SeeFn())));
  }
}

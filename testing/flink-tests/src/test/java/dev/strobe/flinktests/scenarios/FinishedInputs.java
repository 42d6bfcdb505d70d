package dev.strobe.flinktests.scenarios;

import dev.strobe.flinktests.Results;
import dev.strobe.flinktests.Scenario;
import dev.strobe.flinktests.ScenarioOptions;
import dev.strobe.flinktests.Script;
import java.util.List;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.io.GenerateSequence;
import org.apache.beam.sdk.transforms.Create;
import org.apache.beam.sdk.transforms.Flatten;
import org.apache.beam.sdk.transforms.Values;
import org.apache.beam.sdk.values.PCollectionList;

/** A stream together with bounded inputs, which end before Flink stops. */
public final class FinishedInputs implements Scenario {
  @Override
  public void build(Pipeline pipeline, ScenarioOptions options) {
    Script script =
        new Script(1).add("a", 10, 100).watermark(200).settle().stop().add("a", 11, 300);
    Results.record(
        "all",
        PCollectionList.of(script.read(pipeline, "Read").apply("Values", Values.create()))
            .and(pipeline.apply("One", Create.of(0L)))
            .and(pipeline.apply("Range", GenerateSequence.from(1).to(6)))
            .apply("Flatten", Flatten.pCollections()));
  }

  @Override
  public boolean readyToStop(List<String> output) {
    return output.size() == 7;
  }
}

package dev.strobe.flinktests.scenarios;

import dev.strobe.flinktests.Results;
import dev.strobe.flinktests.Scenario;
import dev.strobe.flinktests.ScenarioOptions;
import dev.strobe.operators.element.Element;
import java.util.List;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.io.GenerateSequence;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.ParDo;

/** A bounded read that Flink stops in the middle. */
public final class SlowBoundedRead implements Scenario {
  @Override
  public void build(Pipeline pipeline, ScenarioOptions options) {
    Results.record(
        "numbers",
        pipeline
            .apply("Range", GenerateSequence.from(0).to(1000))
            .apply("Slow", ParDo.of(new SlowFn())));
  }

  @Override
  public boolean readyToStop(List<String> output) {
    return !output.isEmpty();
  }

  @Override
  public List<String> comparable(List<String> output) {
    return output.stream().distinct().toList();
  }

  private static final class SlowFn extends DoFn<Long, Long> {
    private static final long serialVersionUID = 1;

    @ProcessElement
    public void process(@Element Long number, PipelineOptions options, OutputReceiver<Long> out)
        throws InterruptedException {
      if (options.as(ScenarioOptions.class).getStop() != ScenarioOptions.Stop.NEVER) {
        Thread.sleep(50);
      }
      out.output(number);
    }
  }
}

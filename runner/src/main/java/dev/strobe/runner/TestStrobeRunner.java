package dev.strobe.runner;

import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.PipelineRunner;
import org.apache.beam.sdk.options.PipelineOptions;

/** {@link StrobeRunner} for tests: a failed {@code PAssert} is thrown as its AssertionError. */
public final class TestStrobeRunner extends PipelineRunner<StrobeResult> {
  private final StrobeRunner runner;

  private TestStrobeRunner(StrobeRunner runner) {
    this.runner = runner;
  }

  /** Beam calls this to create the runner. */
  public static TestStrobeRunner fromOptions(PipelineOptions options) {
    return new TestStrobeRunner(StrobeRunner.fromOptions(options));
  }

  @Override
  public StrobeResult run(Pipeline pipeline) {
    try {
      return runner.run(pipeline);
    } catch (Pipeline.PipelineExecutionException e) {
      if (e.getCause() instanceof AssertionError failedAssertion) {
        throw failedAssertion;
      }
      throw e;
    }
  }
}

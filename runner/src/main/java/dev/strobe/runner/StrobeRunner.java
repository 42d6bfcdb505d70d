package dev.strobe.runner;

import dev.strobe.runner.compat.StartupCheck;
import dev.strobe.runner.spi.WriteReplacers;
import dev.strobe.translation.Planner;
import dev.strobe.translation.ResumableCombine;
import org.apache.beam.model.pipeline.v1.RunnerApi;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.PipelineRunner;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.vendor.guava.v32_1_2_jre.com.google.common.base.Suppliers;

/**
 * Runs a Beam pipeline, in this JVM or on Spark. Choose it with {@code --runner=StrobeRunner}; its
 * options are {@link StrobeOptions}.
 */
public final class StrobeRunner extends PipelineRunner<StrobeResult> {

  private final StrobeOptions options;

  private StrobeRunner(StrobeOptions options) {
    this.options = options;
  }

  /**
   * Beam calls this to create the runner.
   *
   * @throws IllegalStateException if the job's Beam, or another of its libraries, does not work
   *     with Strobe
   */
  public static StrobeRunner fromOptions(PipelineOptions options) {
    return ContextClassLoader.withTheJobs(
        () -> {
          StartupCheck.run();
          StartupCheck.checkExperiments(options);
          return new StrobeRunner(options.as(StrobeOptions.class));
        });
  }

  /**
   * Starts the job, and waits for its end unless {@code --blockOnRun=false}.
   *
   * @throws IllegalArgumentException for a bad option, or a checkpoint, a sink or a cluster that
   *     cannot be used
   * @throws UnsupportedOperationException for a transform that Strobe cannot run
   * @throws Pipeline.PipelineExecutionException if the job fails, with the cause
   */
  @Override
  public StrobeResult run(Pipeline pipeline) {
    StrobeResult result = ContextClassLoader.withTheJobs(() -> start(pipeline));
    if (options.isBlockOnRun()) {
      result.waitUntilFinish();
    }
    return result;
  }

  private StrobeResult start(Pipeline pipeline) {
    ShadedJarCheck.refuseAnyLoss();

    if (options.getKafkaDelivery() == KafkaDelivery.EXACTLY_ONCE) {
      WriteReplacers.of("kafka").replaceWritesIn(pipeline);
    }
    ResumableCombine.replaceIn(
        pipeline, Suppliers.memoize(() -> FlinkStart.needsResumableCombines(options))::get);
    RunnerApi.Pipeline proto = Planner.toProto(pipeline);
    OptionMigration.adopt(options, proto);
    return new JobStarter(options).start(proto);
  }
}

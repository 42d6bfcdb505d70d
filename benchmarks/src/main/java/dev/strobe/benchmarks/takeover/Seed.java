package dev.strobe.benchmarks.takeover;

import dev.strobe.benchmarks.harness.Harness;
import dev.strobe.benchmarks.job.Engine;
import dev.strobe.benchmarks.job.Job;
import dev.strobe.benchmarks.job.Pipelines;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.PipelineResult;
import org.apache.beam.sdk.options.PipelineOptionsFactory;

/** Makes a checkpoint in which {@link Counting} has so many keys, for other runs to start from. */
public record Seed(long keys, String location) implements Job<Boolean> {

  /** Returns its folder. It is made only once, and kept under {@code target/seeds}. */
  public static Path of(Harness harness, long keys) throws IOException, InterruptedException {
    Path seeds = Files.createDirectories(harness.checkout().resolve("benchmarks/target/seeds"));
    Path seed = seeds.resolve(keys + "-keys-in-" + Pipelines.CORES + "-tasks");
    if (!Files.exists(seed)) {
      Path pending = Files.createTempDirectory(seeds, "pending");
      harness.run(Engine.STROBE, new Seed(keys, pending.toString()));
      Files.move(pending, seed);
    }
    return seed;
  }

  /** The JVM's exit stops the job, with a last commit. */
  @Override
  public Boolean run(Path folder) throws InterruptedException {
    Pipeline pipeline =
        Pipeline.create(
            PipelineOptionsFactory.fromArgs(
                    "--runner=StrobeRunner",
                    "--blockOnRun=false",
                    "--checkpointLocation=" + location)
                .create());
    Counting.count(Counting.fill(pipeline, keys), "");
    PipelineResult result = pipeline.run();
    Counting.awaitFilled(keys, () -> StrobeCounting.requireRunning(result));
    return true;
  }
}

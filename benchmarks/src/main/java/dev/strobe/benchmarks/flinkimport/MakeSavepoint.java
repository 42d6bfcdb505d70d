package dev.strobe.benchmarks.flinkimport;

import dev.strobe.benchmarks.job.Engine;
import dev.strobe.benchmarks.job.FlinkRest;
import dev.strobe.benchmarks.job.Job;
import dev.strobe.benchmarks.job.Pipelines;
import dev.strobe.benchmarks.size.Numbers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.apache.beam.sdk.Pipeline;

/** Fills the state on Flink, and stops the job with a canonical savepoint in {@code target}. */
record MakeSavepoint(Profiles job, String target) implements Job<Boolean> {
  private static final long POLL_MILLIS = 200;

  @Override
  public Boolean run(Path folder) throws Exception {
    Numbers.releaseUpTo(job.keys());
    Pipeline pipeline =
        Pipelines.createStreaming(
            Engine.FLINK_ROCKSDB,
            folder,
            "--checkpointTimeoutMillis=36000000",
            "--minPauseBetweenCheckpoints=36000000");
    FlinkRest rest = FlinkRest.onFreePort();
    rest.configure(folder);
    job.addTo(pipeline);
    Future<?> run = CompletableFuture.runAsync(() -> Pipelines.runToEnd(pipeline));
    while (Profiles.filled.get() < job.keys()) {
      if (run.isDone()) {
        run.get();
        throw new IllegalStateException("The job ended before it had filled its state");
      }
      Thread.sleep(POLL_MILLIS);
    }
    // The savepoint gets its name only when it is whole, since a later run may take it.
    Path pending = Files.createTempDirectory(Path.of(target).getParent(), "pending");
    rest.stop(pending, "CANONICAL");
    run.get();
    try (Stream<Path> made = Files.list(pending)) {
      Files.move(made.findAny().orElseThrow(), Path.of(target));
    }
    Files.delete(pending);
    return true;
  }
}

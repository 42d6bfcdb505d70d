package dev.strobe.benchmarks.flinkimport;

import dev.strobe.benchmarks.job.Digest;
import dev.strobe.benchmarks.job.Engine;
import dev.strobe.benchmarks.job.Job;
import dev.strobe.benchmarks.job.Pipelines;
import dev.strobe.benchmarks.size.Numbers;
import java.io.IOException;
import java.io.Serializable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.function.BooleanSupplier;
import org.apache.beam.sdk.Pipeline;

/**
 * Starts the job from a savepoint, and times it until the probes have read their keys' state.
 *
 * @param checksAll whether it then fires every timer and window, and not only the early ones
 */
record Resume(Engine engine, Profiles job, String savepoint, boolean checksAll)
    implements Job<Resume.Outcome> {
  private static final long POLL_MILLIS = 10;
  private static final Path STATUS = Path.of("/proc/self/status");

  /** The peak is that of the process until the last probe, or NaN outside Linux. */
  record Outcome(
      double seconds, double cpuSeconds, double peakMegabytes, Digest probes, Digest firings)
      implements Serializable {}

  @Override
  public Outcome run(Path folder) throws Exception {
    long firings = job.expectedFirings(false).count();
    Numbers.releaseUpTo(job.keys() + Profiles.PROBES);
    double cpuAtStart = cpuSeconds();
    long start = System.nanoTime();
    Pipeline pipeline = Pipelines.createStreaming(engine, folder, "--savepointPath=" + savepoint);
    if (engine != Engine.STROBE) {
      // Flink's runner passes the option on only to a remote cluster.
      Files.writeString(
          folder.resolve("config.yaml"),
          "execution.state-recovery.path: file:" + savepoint,
          StandardOpenOption.APPEND);
    }
    job.addTo(pipeline);
    Future<?> run = CompletableFuture.runAsync(() -> Pipelines.runToEnd(pipeline));
    double peak = await(run, () -> Profiles.probed.get().count() >= Profiles.PROBES);
    double seconds = (System.nanoTime() - start) / 1e9;
    double cpu = cpuSeconds() - cpuAtStart;
    await(run, () -> Profiles.fired.get().count() >= firings);
    if (checksAll) {
      Numbers.releaseUpTo(Long.MAX_VALUE);
      run.get();
    }
    if (Profiles.filled.get() > 0) {
      throw new IllegalStateException("The job has read input from before the savepoint");
    }
    return new Outcome(seconds, cpu, peak, Profiles.probed.get(), Profiles.fired.get());
  }

  /** Returns the most memory that the process had meanwhile. */
  private static double await(Future<?> run, BooleanSupplier condition) throws Exception {
    double peak = 0;
    for (int polls = 0; !condition.getAsBoolean(); polls++) {
      if (run.isDone()) {
        run.get();
        throw new IllegalStateException("The job ended before it gave its results");
      }
      if (polls % 10 == 0) {
        peak = Math.max(peak, residentMegabytes());
      }
      Thread.sleep(POLL_MILLIS);
    }
    return peak;
  }

  private static double cpuSeconds() {
    return ProcessHandle.current()
        .info()
        .totalCpuDuration()
        .map(time -> time.toNanos() / 1e9)
        .orElse(Double.NaN);
  }

  /** Mapped files are left out: they are the operating system's cache. */
  private static double residentMegabytes() throws IOException {
    if (!Files.exists(STATUS)) {
      return Double.NaN;
    }
    return Files.readAllLines(STATUS).stream()
        .filter(line -> line.startsWith("RssAnon"))
        .mapToDouble(line -> Long.parseLong(line.replaceAll("\\D", "")) / 1024.0)
        .sum();
  }
}

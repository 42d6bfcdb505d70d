package dev.strobe.benchmarks.takeover;

import dev.strobe.benchmarks.harness.ChildJvm;
import dev.strobe.benchmarks.harness.Harness;
import dev.strobe.benchmarks.job.Engine;
import dev.strobe.benchmarks.job.FlinkRest;
import dev.strobe.benchmarks.job.Job;
import dev.strobe.benchmarks.job.Pipelines;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.transforms.Flatten;
import org.apache.beam.sdk.values.PCollectionList;

/**
 * Stops {@link Counting} on Flink with a native savepoint, and restores it in another JVM. That JVM
 * has been started and has built its pipeline beforehand.
 */
public final class FlinkRestarts implements AutoCloseable {
  private static final String READY_FILE = "ready";
  private static final String SAVEPOINTS = "savepoints";

  private record Cluster(ChildJvm<Boolean> jvm, FlinkRest rest) {}

  private final Harness harness;
  private final Engine engine;
  private final long keys;
  private final int heapMegabytes;
  private final Traffic traffic;
  private final Deque<Cluster> clusters = new ArrayDeque<>();

  public FlinkRestarts(
      Harness harness, Engine engine, long keys, int heapMegabytes, Traffic traffic) {
    this.harness = harness;
    this.engine = engine;
    this.keys = keys;
    this.heapMegabytes = heapMegabytes;
    this.traffic = traffic;
  }

  /** Fills the state, and starts the traffic. */
  public void start() throws IOException, InterruptedException {
    traffic.start(launch(/* restores= */ false, Pipelines.CORES));
  }

  /** Returns when the restored job has caught up. */
  public Gap stopAndRestore() throws IOException, InterruptedException {
    return stopAndRestore(Pipelines.CORES);
  }

  public Gap stopAndRestore(int parallelism) throws IOException, InterruptedException {
    ChildJvm<Boolean> successor = launch(/* restores= */ true, parallelism);
    Cluster old = clusters.getFirst();
    traffic.awaitCaughtUp(old.jvm());
    long eventAt = traffic.watch();
    old.rest().stop(successor.folder().resolve(SAVEPOINTS), "NATIVE");
    Gap gap = Gap.since(eventAt, traffic, successor);
    clusters.removeFirst().jvm().close();
    return gap;
  }

  public void finish() throws InterruptedException {
    traffic.finish(clusters.getFirst().jvm());
  }

  private ChildJvm<Boolean> launch(boolean restores, int parallelism)
      throws IOException, InterruptedException {
    FlinkRest rest = FlinkRest.onFreePort();
    ChildJvm<Boolean> jvm =
        harness.launch(
            engine,
            heapMegabytes,
            new Run(engine, traffic.job(), keys, rest, restores, parallelism));
    clusters.add(new Cluster(jvm, rest));
    while (!Files.exists(jvm.folder().resolve(READY_FILE))) {
      jvm.requireRunning();
      Thread.sleep(100);
    }
    return jvm;
  }

  @Override
  public void close() {
    clusters.forEach(cluster -> cluster.jvm().close());
  }

  private record Run(
      Engine engine, Counting job, long keys, FlinkRest rest, boolean restores, int parallelism)
      implements Job<Boolean> {
    @Override
    public Boolean run(Path folder) throws Exception {
      // Checkpoints of this much state would never pause, and a savepoint would wait for them.
      Pipeline pipeline =
          Pipelines.createStreaming(
              engine,
              folder,
              "--minPauseBetweenCheckpoints=36000000",
              "--parallelism=" + parallelism);
      rest.configure(folder);
      job.countAndWrite(
          PCollectionList.of(job.read(pipeline))
              .and(Counting.fill(pipeline, keys))
              .apply(Flatten.pCollections()));
      if (restores) {
        awaitSavepoint(folder);
      }
      Future<?> run = CompletableFuture.runAsync(() -> Pipelines.runToEnd(pipeline));
      if (!restores) {
        Counting.awaitFilled(keys, () -> requireRunning(run));
        Files.createFile(folder.resolve(READY_FILE));
      }
      run.get();
      return true;
    }

    private static void awaitSavepoint(Path folder) throws IOException, InterruptedException {
      Path savepoints = Files.createDirectory(folder.resolve(SAVEPOINTS));
      Files.createFile(folder.resolve(READY_FILE));
      Optional<Path> metadata = Optional.empty();
      while (metadata.isEmpty()) {
        Thread.sleep(10);
        try (Stream<Path> made = Files.list(savepoints)) {
          // This file comes last, and appears whole.
          metadata = made.map(each -> each.resolve("_metadata")).filter(Files::exists).findAny();
        }
      }
      Files.writeString(
          folder.resolve("config.yaml"),
          "execution.state-recovery.path: file:" + metadata.get().getParent(),
          StandardOpenOption.APPEND);
    }

    private static void requireRunning(Future<?> run) {
      if (run.isDone()) {
        throw new IllegalStateException("The job ended before it had filled its state: " + run);
      }
    }
  }
}

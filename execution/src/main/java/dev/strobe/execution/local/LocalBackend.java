package dev.strobe.execution.local;

import dev.strobe.execution.epoch.Coordinator;
import dev.strobe.execution.job.DaemonThreads;
import dev.strobe.execution.job.Deployment;
import dev.strobe.execution.job.ExecutionBackend;
import dev.strobe.execution.job.JobSettings;
import dev.strobe.execution.operator.JobResources;
import dev.strobe.execution.plan.Plan;
import dev.strobe.state.Checkpoint;
import dev.strobe.state.Commit;
import dev.strobe.state.StoreQuery;
import dev.strobe.state.Stores;
import java.io.Serializable;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** Runs a job's tasks on threads of this JVM. */
public final class LocalBackend implements ExecutionBackend {
  private final JobSettings settings;
  private final JobResources resources;
  private final WarmStores warm;

  public LocalBackend(JobSettings settings, JobResources resources) {
    this.settings = settings;
    this.resources = resources;
    this.warm = new WarmStores(settings.storeBytes());
  }

  @Override
  public JobSettings settings() {
    return settings;
  }

  @Override
  public boolean follow(Plan plan, String location, Commit commit) {
    return warm.follow(plan, settings.parallelism(), location, commit);
  }

  @Override
  public Deployment deploy(
      Plan plan, Checkpoint checkpoint, Path scratch, Coordinator.Environment environment) {
    TaskThreads threads = new TaskThreads(environment.clock());
    Stores stores =
        new Stores(checkpoint, scratch.resolve("stores"), settings.storeBytes(), warm.replica());
    LocalExecutionGraph.Context context =
        new LocalExecutionGraph.Context(environment, threads, threads.blockingPool());
    try {
      LocalExecutionGraph graph =
          new LocalExecutionGraph(plan, settings, checkpoint, stores, resources, scratch, context);
      return new LocalDeployment(graph, threads, stores, releasingWarmStores(checkpoint));
    } catch (RuntimeException | Error e) {
      stores.close();
      throw e;
    }
  }

  /** By their first commit, the tasks have taken the copies that they need. */
  private Runnable releasingWarmStores(Checkpoint checkpoint) {
    Optional<Long> restored = checkpoint.latest().map(Commit::epoch);
    return () -> {
      if (warm.replica() != null && !checkpoint.latest().map(Commit::epoch).equals(restored)) {
        warm.release();
      }
    };
  }

  @Override
  public void close() {
    warm.close();
  }

  private record LocalDeployment(
      LocalExecutionGraph graph, TaskThreads threads, Stores stores, Runnable beforeStep)
      implements Deployment {
    @Override
    public Coordinator coordinator() {
      return graph.coordinator();
    }

    @Override
    public long step() {
      beforeStep.run();
      return graph.step();
    }

    @Override
    public boolean haveFinished() throws InterruptedException {
      return threads.haveFinished();
    }

    @Override
    public <T extends Serializable> CompletableFuture<List<StoreQuery.Answer<T>>> query(
        StoreQuery<T> query) {
      return CompletableFuture.supplyAsync(
          () -> stores.answer(query),
          work -> new DaemonThreads("strobe-query").newThread(work).start());
    }

    @Override
    public void stop() throws InterruptedException {
      graph.cancel();
      threads.shutDown();
    }

    @Override
    public void close() {
      try (stores) {
        graph.close();
      }
    }
  }
}

package dev.strobe.execution.local;

import dev.strobe.execution.epoch.Coordinator;
import dev.strobe.execution.job.DaemonThreads;
import dev.strobe.execution.job.Deployment;
import dev.strobe.execution.job.ExecutionBackend;
import dev.strobe.execution.job.JobSettings;
import dev.strobe.execution.operator.JobResources;
import dev.strobe.execution.plan.Plan;
import dev.strobe.state.Checkpoint;
import dev.strobe.state.StoreQuery;
import dev.strobe.state.Stores;
import java.io.Serializable;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Runs a job's tasks on threads of this JVM. */
public record LocalBackend(JobSettings settings, JobResources resources)
    implements ExecutionBackend {
  @Override
  public Deployment deploy(
      Plan plan, Checkpoint checkpoint, Path scratch, Coordinator.Environment environment) {
    TaskThreads threads = new TaskThreads(environment.clock());
    Stores stores = new Stores(checkpoint, scratch.resolve("stores"), settings.storeBytes());
    LocalExecutionGraph.Context context =
        new LocalExecutionGraph.Context(environment, threads, threads.blockingPool());
    return new LocalDeployment(
        new LocalExecutionGraph(plan, settings, checkpoint, stores, resources, scratch, context),
        threads,
        stores);
  }

  @Override
  public void close() {}

  private record LocalDeployment(LocalExecutionGraph graph, TaskThreads threads, Stores stores)
      implements Deployment {
    @Override
    public Coordinator coordinator() {
      return graph.coordinator();
    }

    @Override
    public long step() {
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

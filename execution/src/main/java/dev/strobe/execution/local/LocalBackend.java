package dev.strobe.execution.local;

import static java.util.Objects.requireNonNull;

import dev.strobe.execution.epoch.Coordinator;
import dev.strobe.execution.job.DaemonThreads;
import dev.strobe.execution.job.Deployment;
import dev.strobe.execution.job.ExecutionBackend;
import dev.strobe.execution.job.JobSettings;
import dev.strobe.execution.operator.JobResources;
import dev.strobe.execution.plan.Plan;
import dev.strobe.execution.plan.Step;
import dev.strobe.execution.scale.Preparation;
import dev.strobe.execution.scale.Rescaler;
import dev.strobe.state.Checkpoint;
import dev.strobe.state.Commit;
import dev.strobe.state.Replica;
import dev.strobe.state.StoreQuery;
import dev.strobe.state.Stores;
import java.io.Serializable;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Runs a job's tasks on threads of this JVM. */
public final class LocalBackend implements ExecutionBackend {
  private final JobSettings settings;
  private final JobResources resources;
  private final WarmStores warm;

  // Only the attempts' thread uses these.
  private @Nullable Stores running;
  private @Nullable CutStores prepared;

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
  public JobSettings settingsFor(Plan plan) {
    return settings.with(plan.scale().set());
  }

  @Override
  public Preparation prepare(Plan plan) {
    Replica replica = Replica.beside(requireNonNull(running), warm.newScratchPath());
    prepared = new CutStores(plan, settingsFor(plan).parallelism(), replica);
    return prepared;
  }

  @Override
  public boolean follow(Plan plan, String location, Commit commit) {
    return warm.follow(
        plan, settingsFor(Rescaler.resumed(plan, commit)).parallelism(), location, commit);
  }

  @Override
  public Deployment deploy(
      Plan plan, Checkpoint checkpoint, Path scratch, Coordinator.Environment environment) {
    TaskThreads threads = new TaskThreads(environment.clock());
    Replica replica =
        prepared != null && prepared.plan().scale().equals(plan.scale())
            ? prepared.replica()
            : warm.replica();
    prepared = null;
    Stores stores =
        new Stores(checkpoint, scratch.resolve("stores"), settings.storeBytes(), replica);
    running = stores;
    LocalExecutionGraph.Context context =
        new LocalExecutionGraph.Context(environment, threads, threads.blockingPool());
    try {
      LocalExecutionGraph graph =
          new LocalExecutionGraph(
              plan, settingsFor(plan), checkpoint, stores, resources, scratch, context);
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

  /** The workers that a rescaled plan needs, and copies of the stores with its ranges. */
  private record CutStores(Plan plan, int parallelism, Replica replica) implements Preparation {
    @Override
    public boolean follow(Commit commit) throws InterruptedException {
      for (Step step : plan.steps()) {
        step.factory().startWorkers(parallelism);
      }
      return replica.follow(commit.stores(), WarmStores.targets(plan, parallelism, commit));
    }

    @Override
    public void close() {
      replica.close();
    }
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

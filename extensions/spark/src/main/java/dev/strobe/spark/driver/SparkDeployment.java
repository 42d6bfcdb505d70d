package dev.strobe.spark.driver;

import static dev.strobe.execution.operator.Timestamps.NEVER;

import dev.strobe.execution.epoch.CheckpointLog;
import dev.strobe.execution.epoch.Coordinator;
import dev.strobe.execution.epoch.InitialState;
import dev.strobe.execution.epoch.JobLetters;
import dev.strobe.execution.epoch.RealTimeScheduler;
import dev.strobe.execution.epoch.Scheduler;
import dev.strobe.execution.job.Deployment;
import dev.strobe.execution.job.ExecutorLostException;
import dev.strobe.execution.job.JobSettings;
import dev.strobe.execution.operator.Clock;
import dev.strobe.execution.operator.StepException;
import dev.strobe.execution.plan.ExecutionPolicy;
import dev.strobe.execution.plan.Plan;
import dev.strobe.execution.plan.Scale;
import dev.strobe.execution.plan.Topology;
import dev.strobe.execution.task.TaskEvent;
import dev.strobe.operators.metrics.RemoteMetrics;
import dev.strobe.operators.shared.BeamResources;
import dev.strobe.spark.adapter.ExecutorRef;
import dev.strobe.spark.adapter.RpcClient;
import dev.strobe.spark.adapter.RpcServer;
import dev.strobe.spark.adapter.SparkLease;
import dev.strobe.spark.protocol.AttemptSetup;
import dev.strobe.spark.protocol.Layers;
import dev.strobe.spark.protocol.ToExecutor;
import dev.strobe.state.Checkpoint;
import dev.strobe.state.CheckpointException;
import dev.strobe.state.StoreQuery;
import dev.strobe.state.Stores;
import java.io.Serializable;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.apache.beam.repackaged.strobe.runners.core.construction.SerializablePipelineOptions;
import org.apache.beam.sdk.options.PipelineOptions;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One attempt on Spark: the coordinator is on the driver, and the tasks are on the executors. */
final class SparkDeployment implements Deployment {
  private static final Logger LOG = LoggerFactory.getLogger(SparkDeployment.class);
  private static final long POLL_MILLIS = 20;

  /** Longer than an executor waits for a teardown. */
  private static final long CLOSE_SECONDS = 45;

  private static final long METRICS_MILLIS = 1000;
  private static final long LETTER_STORE_BYTES = 16 << 20;
  private static final long QUERY_MILLIS = 1500;

  private final Fleet fleet;
  private final @Nullable WarmCopies warm;
  private final Plan plan;
  private final ExecutionPolicy policy;
  private final Checkpoint checkpoint;
  private final Clock clock;
  private final InitialState start;
  private final AttemptSetup setup;
  private final TaskLocations locations;
  private final JobRunner runner;
  private final TaskBalancer balancer;
  private final SparkJobWatcher jobWatcher = new SparkJobWatcher(this::post);
  private final RemoteCommits commits;
  private final Coordinator coordinator;
  private final DriverEndpoint driverEndpoint;
  private final RpcServer rpcServer;
  private final Runnable removeLossListener;
  private volatile boolean failed;
  private volatile boolean closed;
  private @Nullable Stores letterStores;
  private long nextMetricsAt;
  private boolean releasedCopies;

  SparkDeployment(
      SparkLease spark,
      Fleet fleet,
      @Nullable Agents agents,
      @Nullable WarmCopies warm,
      JobSettings settings,
      Plan plan,
      Checkpoint checkpoint,
      Path scratch,
      BeamResources resources,
      Coordinator.Environment environment) {
    PipelineOptions options = resources.options();
    this.fleet = fleet;
    this.warm = warm;
    this.plan = plan;
    this.policy = settings.policyFor(plan);
    this.checkpoint = checkpoint;
    this.clock = environment.clock();
    // Other jobs report their metrics with each commit.
    this.nextMetricsAt = policy.hasOneLongEpoch() ? clock.ticks() + METRICS_MILLIS : NEVER;
    this.start = InitialState.of(plan, policy, checkpoint, settings.parallelism(), resources);
    Topology topology = new Topology(plan.edges(), start.taskCounts());
    this.setup =
        new AttemptSetup(
            topology,
            settings,
            Math.max(1, fleet.usable().size()),
            new SerializablePipelineOptions(options),
            resources.sourceEnds(),
            checkpoint.isDurable() ? checkpoint.newHandle() : null,
            agents == null ? null : agents.key(),
            warm == null ? 0 : warm.generation());
    this.locations = new TaskLocations(topology.taskCounts());
    this.runner = new JobRunner(spark, options.getJobName());
    this.balancer = new TaskBalancer(spark, fleet, topology, locations, runner);
    this.commits =
        new RemoteCommits(new CheckpointLog(checkpoint, clock), locations, resources.metrics());
    Scheduler scheduler =
        policy.runsStagesAtOnce()
            ? new RealTimeScheduler(plan, locations)
            : new EpochScheduler(
                plan,
                start,
                checkpoint,
                locations,
                new EpochJobs(plan, topology, locations, runner),
                balancer,
                jobWatcher,
                this::post);
    this.coordinator =
        new Coordinator(
            plan,
            start,
            locations,
            scheduler,
            settings.intervals(policy).withCostlyEpochs().committingTo(checkpoint),
            commits,
            new JobLetters(plan, checkpoint, () -> letterStoresIn(scratch)),
            environment);
    this.driverEndpoint = new DriverEndpoint(setup, locations, checkpoint, this::post);
    this.rpcServer = new RpcServer(runner.attempt().name(), runner.attempt(), driverEndpoint);
    this.removeLossListener = spark.whenExecutorIsLost(this::lose);
  }

  /** Returns once every executor has shown that it can see the checkpoint. */
  void start(int slots) throws InterruptedException {
    boolean staysWarm = !policy.runsStagesAtOnce() && !policy.hasOneLongEpoch();
    if (staysWarm || setup.checkpoint() != null) {
      balancer.placeTasks(
          staysWarm ? start.tasks() : List.of(), warm == null ? Map.of() : warm.placement());
    }
    if (policy.runsStagesAtOnce()) {
      Layers layers = Layers.of(setup.topology(), setup.settings().parallelism());
      if (layers.slots() > slots) {
        LOG.warn(
            "Only {} of the job's {} slots are left. Its tasks share them until it next restarts.",
            slots,
            layers.slots());
        layers =
            ClusterCapacity.layersWithin(setup.topology(), setup.settings().parallelism(), slots);
      }
      Map<LayerPlacement.Slot, ExecutorRef> places =
          warm != null || fleet.excludesAny()
              ? LayerPlacement.of(layers, fleet.slotsByExecutor())
              : Map.of();
      jobWatcher.add(new RealTimeJob(plan, start, layers, places, runner));
    }
  }

  /** The driver has no store but that of the dead letters, and most jobs have none. */
  private Stores letterStoresIn(Path scratch) {
    if (letterStores == null) {
      letterStores = new Stores(checkpoint, scratch.resolve("stores"), LETTER_STORE_BYTES);
    }
    return letterStores;
  }

  /** By their first commit, the tasks have taken the copies that they need. */
  private void releaseCopies() {
    if (warm != null && !releasedCopies) {
      releasedCopies = true;
      warm.release();
    }
  }

  /** Any thread may ask. */
  boolean hasTasksOn(String executor) {
    return !closed && locations.hasTasksOn(executor);
  }

  Scale scale() {
    return setup.settings().scale();
  }

  private void post(TaskEvent event) {
    coordinator.post(event);
    if (event instanceof TaskEvent.Failed) {
      failed = true;
    }
  }

  private void lose(String executor, String reason) {
    if (locations.lose(executor) || runner.isPlacingTasks()) {
      ExecutorLostException lost =
          new ExecutorLostException("Executor %s was lost: %s".formatted(executor, reason));
      post(new TaskEvent.Failed(lost));
      runner.abort(lost);
    }
  }

  @Override
  public Coordinator coordinator() {
    return coordinator;
  }

  @Override
  public long step() {
    if (coordinator.commits() > 0) {
      releaseCopies();
    }
    if (clock.ticks() >= nextMetricsAt) {
      nextMetricsAt = clock.ticks() + METRICS_MILLIS;
      for (RpcClient executor : locations.executors()) {
        var unused = executor.ask(new ToExecutor.GetMetrics()).thenAccept(commits::showAttempted);
      }
    }
    return Math.min(nextMetricsAt, coordinator.step());
  }

  /** An executor that does not answer must not keep back the answers of the others. */
  @Override
  public <T extends Serializable> CompletableFuture<List<StoreQuery.Answer<T>>> query(
      StoreQuery<T> query) {
    CompletableFuture<List<StoreQuery.Answer<T>>> all =
        CompletableFuture.completedFuture(List.of());
    for (RpcClient executor : locations.executors()) {
      all =
          all.thenCombine(
              executor
                  .ask(new ToExecutor.QueryStores<>(query))
                  .completeOnTimeout(List.of(), QUERY_MILLIS, TimeUnit.MILLISECONDS),
              (some, more) -> Stream.concat(some.stream(), more.stream()).toList());
    }
    return all;
  }

  @Override
  public Throwable explain(Throwable failure) {
    return failure instanceof StepException step
            && step.getCause() instanceof CheckpointException restore
        ? step.withCause(checkpoint.explainRestoreFailure(restore))
        : failure;
  }

  @Override
  public boolean haveFinished() throws InterruptedException {
    return failed || (locations.awaitAllClosed(POLL_MILLIS) && jobWatcher.finish(POLL_MILLIS));
  }

  @Override
  public void stop() throws InterruptedException {
    runner.abort(new CancellationException("The job is stopping"));
    jobWatcher.stop();
    List<CompletableFuture<Map<Long, RemoteMetrics>>> replies =
        locations.closeAdmission().stream()
            .map(
                executor ->
                    executor.ask(new ToExecutor.Close()).orTimeout(CLOSE_SECONDS, TimeUnit.SECONDS))
            .toList();
    for (CompletableFuture<Map<Long, RemoteMetrics>> reply : replies) {
      try {
        commits.showAttempted(reply.get());
      } catch (ExecutionException e) {
        LOG.warn(
            "An executor did not confirm that its tasks have stopped: {}",
            String.valueOf(e.getCause()));
      }
    }
  }

  @Override
  public void close() {
    closed = true;
    releaseCopies();
    removeLossListener.run();
    rpcServer.close();
    driverEndpoint.cancelReservations();
    if (letterStores != null) {
      letterStores.close();
    }
  }
}

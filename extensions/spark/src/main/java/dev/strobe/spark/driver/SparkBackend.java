package dev.strobe.spark.driver;

import static java.util.Objects.requireNonNull;

import dev.strobe.execution.epoch.Coordinator;
import dev.strobe.execution.job.Deployment;
import dev.strobe.execution.job.ExecutionBackend;
import dev.strobe.execution.job.JobSettings;
import dev.strobe.execution.job.RunningJob;
import dev.strobe.execution.plan.ExecutionPolicy;
import dev.strobe.execution.plan.Plan;
import dev.strobe.execution.plan.Scale;
import dev.strobe.execution.scale.AutoscaleStatus;
import dev.strobe.execution.scale.ExecutorRange;
import dev.strobe.execution.scale.Preparation;
import dev.strobe.execution.scale.Rescaler;
import dev.strobe.operators.shared.BeamResources;
import dev.strobe.runner.StrobeOptions;
import dev.strobe.spark.adapter.SparkLease;
import dev.strobe.spark.protocol.Layers;
import dev.strobe.state.Checkpoint;
import dev.strobe.state.Commit;
import java.nio.file.Path;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** Runs a job's attempts on a Spark cluster. */
public final class SparkBackend implements ExecutionBackend {

  /** Spark's own default. */
  private static final int TASK_RETRIES = 3;

  /** Ships the job's code to the executors. */
  public interface Stager {
    void stage() throws InterruptedException;
  }

  private final SparkLease spark;
  private final BeamResources resources;
  private final StrobeOptions options;
  private final Fleet fleet;
  private final AtomicLong generations = new AtomicLong();
  private final CountDownLatch closed = new CountDownLatch(1);
  private Runnable removeExitHook = () -> {};

  /** Null unless this is a streaming job with a checkpoint. */
  private @Nullable Agents agents;

  private @Nullable Autoscaler autoscaler;
  private volatile @Nullable FleetSupervisor supervisor;
  private volatile @Nullable SparkDeployment running;
  private volatile JobSettings settings;

  // A standby's background thread and the attempts' thread take turns with these.
  private volatile @Nullable Stager unstaged;
  private volatile boolean isFitted;
  private volatile @Nullable WarmCopies standbyCopies;
  private volatile @Nullable Prepared prepared;

  /**
   * Waits for executors, and fits the settings to them. A standby does that later, since the owner
   * may hold all cores. The backend owns the lease, even if this throws.
   *
   * @throws IllegalArgumentException if the executors cannot run the plan
   */
  public SparkBackend(
      SparkLease spark, BeamResources resources, Plan plan, JobSettings given, Stager stager)
      throws InterruptedException {
    this.spark = spark;
    this.resources = resources;
    this.options = resources.options().as(StrobeOptions.class);
    this.fleet = new Fleet(spark);
    this.unstaged = spark.isLocal() ? null : stager;
    int retries = given.recovery().taskRetries();
    this.settings =
        given.withTasks(
            given.parallelism(), retries > 0 || spark.isLocal() ? retries : TASK_RETRIES);
    try {
      connect(plan);
    } catch (Throwable t) {
      close();
      throw t;
    }
  }

  private void connect(Plan plan) throws InterruptedException {
    ExecutionPolicy policy = settings.policyFor(plan);
    if (spark.speculates() && !policy.hasOneLongEpoch()) {
      throw new IllegalArgumentException(
          "A streaming job's tasks keep state, so Spark cannot race them. Set spark.speculation=false.");
    }
    String range = options.getAutoscale();
    if (range != null) {
      autoscaler = new Autoscaler(fleet, ExecutorRange.parse(range));
    }
    if (!options.isStandby() || spark.isLocal()) {
      fit(plan);
      stage();
    }
    if (policy.endsEpochsByClock() && options.getCheckpointLocation() != null) {
      agents = new Agents(spark, options.getJobName());
      removeExitHook = spark.beforeExit(this::awaitLastCommit);
    }
  }

  private void fit(Plan plan) throws InterruptedException {
    if (!isFitted) {
      setParallelism(parallelism(options.getParallelism(), plan));
    }
  }

  private void setParallelism(int tasks) {
    settings = settings.withTasks(tasks, settings.recovery().taskRetries());
    isFitted = true;
  }

  private void stage() throws InterruptedException {
    Stager stager = unstaged;
    if (stager != null) {
      stager.stage();
      unstaged = null;
    }
  }

  private int parallelism(int option, Plan plan) throws InterruptedException {
    boolean atOnce = settings.policyFor(plan).runsStagesAtOnce();
    int least = Math.max(1, option);
    Layers layers = ClusterCapacity.layersOf(plan, least);
    int slots = ClusterCapacity.awaitAll(spark, atOnce ? layers.slots() : 1);
    if (autoscaler != null && slots > 0) {
      autoscaler.sizeFor(plan, settings.with(new Scale(least, null)));
      var unused = ClusterCapacity.awaitAll(spark, atOnce ? layers.slots() : 1);
      slots = fleet.slots();
    }
    if (slots == 0) {
      throw new IllegalArgumentException(
          "The Spark master %s has given the job no executor. Check that it has workers with free cores and memory, and that they can reach spark.driver.host."
              .formatted(spark.master()));
    }
    if (atOnce && slots < layers.slots()) {
      throw new IllegalArgumentException(
          "In real-time mode this job needs %d task slots at once, for %d stages in a row at a parallelism of %d, but the cluster has %d. Add cores, %sor use --executionMode=MICRO_BATCH."
              .formatted(
                  layers.slots(),
                  layers.count(),
                  least,
                  slots,
                  least > 1 ? "lower --parallelism, " : ""));
    }
    return option > 0
        ? option
        : Math.min(Plan.KEY_GROUPS, atOnce ? slots / Math.max(1, layers.count()) : slots);
  }

  @Override
  public JobSettings settings() {
    return settings;
  }

  @Override
  public JobSettings settingsFor(Plan plan) {
    return settings.with(plan.scale().set());
  }

  /** The owner's parallelism is the default, since a standby's own slots are only what is left. */
  @Override
  public boolean follow(Plan plan, String location, Commit commit) {
    if (agents == null) {
      return true;
    }
    if (!spark.isLocal()) {
      (options.getParallelism() > 0
              ? OptionalInt.of(options.getParallelism())
              : ClusterCapacity.parallelismOf(plan, commit))
          .ifPresent(this::setParallelism);
    }
    JobSettings resumed = settingsFor(Rescaler.resumed(plan, commit));
    if (fleet.usable().isEmpty()) {
      // There is nowhere to keep copies. That must not keep a deployment from stopping the owner.
      return true;
    }
    try {
      stage();
      if (autoscaler != null) {
        autoscaler.sizeFor(plan, resumed);
      }
      WarmCopies copies = standbyCopies == null ? newCopies() : standbyCopies;
      standbyCopies = copies;
      return copies.follow(plan, resumed, commit);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return false;
    }
  }

  private WarmCopies newCopies() {
    return new WarmCopies(generations.incrementAndGet(), requireNonNull(agents), fleet, options);
  }

  @Override
  public Preparation prepare(Plan plan) {
    JobSettings next = settingsFor(plan);
    int needed = ClusterCapacity.layersOf(plan, next.parallelism()).slots();
    // A job that only leaves an executor may share slots, as after the loss of one.
    boolean isOther = !next.scale().equals(requireNonNull(running).scale());
    if (isOther && next.policyFor(plan).runsStagesAtOnce() && needed > fleet.slots()) {
      throw new IllegalArgumentException(
          "That needs %d task slots at once, but the cluster has %d. Add cores, or give a lower parallelism."
              .formatted(needed, fleet.slots()));
    }
    Prepared preparation = new Prepared(plan, next, newCopies());
    prepared = preparation;
    return preparation;
  }

  private record Prepared(Plan plan, JobSettings settings, WarmCopies copies)
      implements Preparation {
    @Override
    public boolean follow(Commit commit) throws InterruptedException {
      return copies.follow(plan, settings, commit);
    }

    @Override
    public boolean awaitsCommits() {
      return false;
    }

    @Override
    public void close() {
      copies.release();
    }
  }

  @Override
  public void supervise(RunningJob job) {
    if (agents != null && !spark.isLocal()) {
      supervisor = new FleetSupervisor(fleet, agents, job, this::hasTasksOn, autoscaler);
    }
  }

  private boolean hasTasksOn(String executor) {
    SparkDeployment deployment = running;
    return deployment != null && deployment.hasTasksOn(executor);
  }

  @Override
  public Optional<AutoscaleStatus> autoscaling() {
    return Optional.ofNullable(autoscaler).map(Autoscaler::status);
  }

  private @Nullable WarmCopies takeCopiesFor(Plan plan) {
    Prepared last = prepared;
    WarmCopies copies =
        last != null && last.plan().scale().equals(plan.scale()) ? last.copies() : standbyCopies;
    prepared = null;
    standbyCopies = null;
    return copies;
  }

  @Override
  public Deployment deploy(
      Plan plan, Checkpoint checkpoint, Path scratch, Coordinator.Environment environment)
      throws InterruptedException {
    fit(plan);
    JobSettings scaled = settingsFor(plan);
    if (running == null && autoscaler != null) {
      var unused = ClusterCapacity.awaitAtLeast(spark, fleet, 1, 1);
      autoscaler.sizeFor(plan, scaled);
    }
    WarmCopies warm = takeCopiesFor(plan);
    int least = ClusterCapacity.layersOf(plan, 1).slots();
    // A job that leaves an executor does not pause for its replacement.
    boolean hurries = warm != null && fleet.excludesAny();
    int slots =
        scaled.policyFor(plan).runsStagesAtOnce()
            ? ClusterCapacity.awaitAtLeast(
                spark,
                fleet,
                least,
                hurries ? least : ClusterCapacity.layersOf(plan, scaled.parallelism()).slots())
            : ClusterCapacity.awaitAtLeast(spark, fleet, 1, 1);
    stage();
    SparkDeployment deployment =
        new SparkDeployment(
            spark, fleet, agents, warm, scaled, plan, checkpoint, scratch, resources, environment);
    running = deployment;
    try {
      deployment.start(slots);
      return deployment;
    } catch (InterruptedException | RuntimeException | Error e) {
      try {
        deployment.stop();
      } finally {
        deployment.close();
      }
      throw e;
    }
  }

  /** On SIGTERM the job commits once more, for which it needs its executors. */
  private void awaitLastCommit() {
    try {
      boolean unused = closed.await(RunningJob.STOP_TIMEOUT.toSeconds(), TimeUnit.SECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  @Override
  public void close() {
    try (spark;
        Agents unusedAgents = agents;
        FleetSupervisor unusedSupervisor = supervisor) {
      removeExitHook.run();
    } finally {
      closed.countDown();
    }
  }
}

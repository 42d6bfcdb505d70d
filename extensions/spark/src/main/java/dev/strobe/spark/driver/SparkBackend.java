package dev.strobe.spark.driver;

import dev.strobe.execution.epoch.Coordinator;
import dev.strobe.execution.job.Deployment;
import dev.strobe.execution.job.ExecutionBackend;
import dev.strobe.execution.job.JobSettings;
import dev.strobe.execution.job.RunningJob;
import dev.strobe.execution.plan.ExecutionPolicy;
import dev.strobe.execution.plan.Plan;
import dev.strobe.operators.shared.BeamResources;
import dev.strobe.runner.StrobeOptions;
import dev.strobe.spark.adapter.SparkLease;
import dev.strobe.spark.protocol.Layers;
import dev.strobe.state.Checkpoint;
import java.nio.file.Path;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** Runs a job's attempts on a Spark cluster. */
public final class SparkBackend implements ExecutionBackend {

  /** Spark's own default. */
  private static final int TASK_RETRIES = 3;

  private final SparkLease spark;
  private final BeamResources resources;
  private final ExecutionPolicy policy;
  private final JobSettings settings;
  private final CountDownLatch closed = new CountDownLatch(1);
  private final Runnable removeExitHook;

  /**
   * Waits for executors, and fits the settings to them. The backend owns the lease, even if this
   * throws.
   *
   * @throws IllegalArgumentException if the executors cannot run the plan
   */
  public SparkBackend(SparkLease spark, BeamResources resources, Plan plan, JobSettings given)
      throws InterruptedException {
    StrobeOptions options = resources.options().as(StrobeOptions.class);
    this.spark = spark;
    this.resources = resources;
    this.policy = given.policyFor(plan);
    try {
      this.settings = fit(options.getParallelism(), plan, given);
    } catch (Throwable t) {
      spark.close();
      throw t;
    }
    boolean commitsOnExit = policy.endsEpochsByClock() && options.getCheckpointLocation() != null;
    this.removeExitHook = commitsOnExit ? spark.beforeExit(this::awaitLastCommit) : () -> {};
  }

  private JobSettings fit(int parallelism, Plan plan, JobSettings given)
      throws InterruptedException {
    if (spark.speculates() && !policy.hasOneLongEpoch()) {
      throw new IllegalArgumentException(
          "A streaming job's tasks keep state, so Spark cannot race them. Set spark.speculation=false.");
    }
    int retries = given.recovery().taskRetries();
    return given.withTasks(
        parallelism(parallelism, plan), retries > 0 || spark.isLocal() ? retries : TASK_RETRIES);
  }

  private int parallelism(int option, Plan plan) throws InterruptedException {
    boolean atOnce = policy.runsStagesAtOnce();
    int least = Math.max(1, option);
    Layers layers = ClusterCapacity.layersOf(plan, least);
    int slots = ClusterCapacity.awaitAll(spark, atOnce ? layers.slots() : 1);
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
  public Deployment deploy(
      Plan plan, Checkpoint checkpoint, Path scratch, Coordinator.Environment environment)
      throws InterruptedException {
    int slots =
        policy.runsStagesAtOnce()
            ? ClusterCapacity.awaitAtLeast(
                spark,
                ClusterCapacity.layersOf(plan, 1).slots(),
                ClusterCapacity.layersOf(plan, settings.parallelism()).slots())
            : ClusterCapacity.awaitAtLeast(spark, 1, 1);
    SparkDeployment deployment =
        new SparkDeployment(spark, settings, plan, checkpoint, scratch, resources, environment);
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
    try (spark) {
      removeExitHook.run();
    } finally {
      closed.countDown();
    }
  }
}

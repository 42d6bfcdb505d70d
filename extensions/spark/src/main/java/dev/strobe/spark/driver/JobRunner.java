package dev.strobe.spark.driver;

import static java.util.Objects.requireNonNull;

import dev.strobe.execution.job.ExecutorLostException;
import dev.strobe.execution.operator.StepException;
import dev.strobe.execution.task.TaskSpec;
import dev.strobe.spark.adapter.AttemptKey;
import dev.strobe.spark.adapter.ExecutorRef;
import dev.strobe.spark.adapter.JobGraph;
import dev.strobe.spark.adapter.ShuffleRecord;
import dev.strobe.spark.adapter.SparkJob;
import dev.strobe.spark.adapter.SparkLease;
import dev.strobe.spark.executor.EpochWork;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Runs one attempt's Spark jobs, one at a time, until it is aborted. */
final class JobRunner {
  private final SparkLease spark;
  private final String jobName;
  private final AttemptKey attempt = new AttemptKey();
  private @Nullable SparkJob current;
  private @Nullable RuntimeException abortCause;
  private volatile boolean placing;

  JobRunner(SparkLease spark, String jobName) {
    this.spark = spark;
    this.jobName = jobName;
  }

  AttemptKey attempt() {
    return attempt;
  }

  /** Returns the last stage's output. A task's own exception is thrown as it is. */
  List<ShuffleRecord> run(String description, JobGraph.Kind kind, List<JobGraph.SparkStage> stages)
      throws InterruptedException {
    SparkJob job = submit(new JobGraph(jobName + ": " + description, kind, stages));
    try {
      return job.await();
    } catch (SparkJob.Failure e) {
      throwIfAborted();
      Throwable ofTask = requireNonNull(e.getCause()).getCause();
      throw ofTask instanceof StepException
              || ofTask instanceof ExecutorLostException
              || ofTask instanceof IllegalArgumentException
          ? (RuntimeException) ofTask
          : e;
    } finally {
      job.cancelAndWait();
    }
  }

  /** Has each of these executors join the attempt and create its tasks. */
  void placeTasks(Map<ExecutorRef, List<TaskSpec>> tasks) throws InterruptedException {
    List<JobGraph.PlacedTask> work = new ArrayList<>();
    tasks.forEach(
        (executor, specs) ->
            work.add(new JobGraph.PlacedTask(new EpochWork.PlaceTasks(attempt, specs), executor)));
    placing = true;

    try {
      if (!spark.executors().containsAll(tasks.keySet())) {
        throw new ExecutorLostException("An executor was lost as the job was placing its tasks.");
      }
      runOnEach("placing tasks", "Place tasks", work);
    } finally {
      placing = false;
    }
  }

  /** Runs one short task on each of some executors. */
  void runOnEach(String description, String stage, List<JobGraph.PlacedTask> work)
      throws InterruptedException {
    CompletableFuture<Void> deadline = abortUnlessInTime();
    try {
      run(
          description,
          JobGraph.Kind.STORED,
          List.of(new JobGraph.SparkStage(stage, work, List.of(), 0)));
    } finally {
      deadline.cancel(false);
    }
  }

  private CompletableFuture<Void> abortUnlessInTime() {
    return CompletableFuture.runAsync(
        () -> abort(SparkLease.noFreeSlot()),
        CompletableFuture.delayedExecutor(SparkLease.SLOT_TIMEOUT_SECONDS, TimeUnit.SECONDS));
  }

  /** Whether a Spark job may be waiting for an executor that has no task yet. */
  boolean isPlacingTasks() {
    return placing;
  }

  synchronized void abort(RuntimeException cause) {
    if (abortCause == null) {
      abortCause = cause;
    }
    if (current != null) {
      current.cancel();
    }
  }

  private synchronized SparkJob submit(JobGraph graph) {
    throwIfAborted();
    current = spark.submit(graph);
    return current;
  }

  private synchronized void throwIfAborted() {
    if (abortCause != null) {
      throw abortCause;
    }
  }
}

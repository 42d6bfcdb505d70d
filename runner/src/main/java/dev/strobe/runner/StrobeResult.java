package dev.strobe.runner;

import static java.util.Objects.requireNonNull;

import dev.strobe.execution.job.JobOutcome;
import dev.strobe.execution.job.RunningJob;
import dev.strobe.execution.plan.Scale;
import dev.strobe.operators.metrics.JobMetrics;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.PipelineResult;
import org.apache.beam.sdk.PipelineResult.State;
import org.apache.beam.sdk.metrics.MetricResults;
import org.joda.time.Duration;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A job that {@link StrobeRunner} has started. Any thread may use it. Once its state is terminal,
 * the job's DoFns are torn down, and its threads, native memory and temporary files are gone.
 */
public final class StrobeResult implements PipelineResult {
  private static final Logger LOG = LoggerFactory.getLogger(StrobeResult.class);

  // Both came with Beam 2.76.
  private static final State DRAINING = stateNamed("DRAINING", State.RUNNING);
  private static final State DRAINED = stateNamed("DRAINED", State.DONE);

  private record End(State state, @Nullable Throwable failure) {}

  private final RunningJob job;
  private final JobMetrics metrics;
  private final CompletableFuture<End> end;

  StrobeResult(RunningJob job, JobMetrics metrics, MetricsPush push, Consumer<State> cleanUp) {
    this.job = job;
    this.metrics = metrics;
    push.start();
    this.end =
        job.outcome()
            .thenApply(
                outcome -> {
                  End ended = endOf(outcome);
                  try {
                    cleanUp.accept(ended.state());
                  } catch (RuntimeException e) {
                    // It must not hide how the job ended.
                    LOG.warn("Could not clean up after the job", e);
                  }
                  push.finish();
                  return ended;
                });
    if (stopsOnExit()) {
      StopOnExit.arrange(job, end.thenApply(ended -> ended.failure() == null));
    }
  }

  private static State stateNamed(String name, State otherwise) {
    return Stream.of(State.values())
        .filter(state -> state.name().equals(name))
        .findAny()
        .orElse(otherwise);
  }

  boolean stopsOnExit() {
    return job.canResumeMidway();
  }

  private End endOf(JobOutcome outcome) {
    if (outcome instanceof JobOutcome.Failed failed) {
      return new End(State.FAILED, FailureMessages.report(failed.cause()));
    }
    if (outcome instanceof JobOutcome.Finished finished) {
      return new End(job.isDraining() || finished.drained() ? DRAINED : State.DONE, null);
    }
    return new End(State.CANCELLED, null);
  }

  @Override
  public State getState() {
    if (end.isDone()) {
      return end.join().state();
    }
    return job.isDraining() ? DRAINING : State.RUNNING;
  }

  /**
   * Stops the job and waits for that. A later run resumes from the last commit before it. Standbys
   * do not take over, unless this process is exiting. In a standby, it ends only that standby.
   */
  @Override
  public State cancel() {
    if (StopOnExit.isExiting()) {
      // An application's own shutdown hook means to end this process, and not the job.
      job.handOver();
    }
    job.cancel();
    return end.join().state();
  }

  /**
   * Has the job stop reading, fire all windows and timers, commit and end. It does not wait. A
   * drained job has reached the end of time, so its checkpoint leaves nothing to resume. Before
   * Beam 2.76, which named these states, it is RUNNING instead of DRAINING, and DONE instead of
   * DRAINED.
   *
   * @throws IllegalStateException in a standby that has not taken over
   */
  @Override
  public State drain() {
    if (!end.isDone()) {

      job.drain();
    }
    return getState();
  }

  /**
   * Changes the job's parallelism, its mode or both, as {@code strobe scale} does, and waits until
   * that is committed. A null leaves that setting as it is.
   *
   * @return how long the job paused
   * @throws IllegalArgumentException if the parallelism is not from 1 to 4096
   * @throws IllegalStateException if the job cannot be scaled, or keeps its old settings
   */
  public Duration scale(@Nullable Integer parallelism, @Nullable ExecutionMode mode) {
    Scale change = new Scale(parallelism, mode == null ? null : mode == ExecutionMode.REAL_TIME);
    try {
      return Duration.millis(job.scale(change).get().pauseMillis());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException("Interrupted while waiting; the job is still scaling", e);
    } catch (ExecutionException e) {
      Throwable cause = requireNonNull(e.getCause());
      throw new IllegalStateException(cause.getMessage(), cause);
    }
  }

  /**
   * Waits for the job's end.
   *
   * @throws Pipeline.PipelineExecutionException if it failed, with the cause
   */
  @Override
  public State waitUntilFinish() {
    return requireNonNull(waitUntilFinish(Duration.ZERO));
  }

  /**
   * Waits for the job's end, without limit if the duration is under a millisecond.
   *
   * @return null if the time ran out
   * @throws Pipeline.PipelineExecutionException if it failed, with the cause
   */
  @Override
  public @Nullable State waitUntilFinish(Duration duration) {
    End result;
    try {
      long millis = duration.getMillis();
      result = millis < 1 ? end.get() : end.get(millis, TimeUnit.MILLISECONDS);
    } catch (TimeoutException e) {
      return null;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException("Interrupted while waiting; the job is still running", e);
    } catch (ExecutionException e) {
      throw new IllegalStateException("The job ended, but its result was lost", e);
    }
    if (result.failure() != null) {
      throw new Pipeline.PipelineExecutionException(result.failure());
    }
    return result.state();
  }

  /** Attempted and committed metrics of this process's run, as they stand now. */
  @Override
  public MetricResults metrics() {
    return metrics;
  }
}

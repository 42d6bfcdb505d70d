package dev.strobe.portable.server;

import static java.util.Objects.requireNonNullElse;

import dev.strobe.connector.NonRetryableException;
import dev.strobe.execution.job.DaemonThreads;
import dev.strobe.execution.job.RunningJob;
import dev.strobe.execution.operator.FailureNote;
import dev.strobe.operators.metrics.JobMetrics;
import dev.strobe.operators.metrics.RemoteMetrics;
import dev.strobe.portable.WorkerOptions;
import dev.strobe.portable.plan.PortableSession;
import dev.strobe.portable.worker.WorkerException;
import dev.strobe.runner.JobStarter;
import dev.strobe.runner.StrobeOptions;
import dev.strobe.runner.StrobeResult;
import java.io.IOException;
import java.net.URLClassLoader;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.beam.model.jobmanagement.v1.JobApi;
import org.apache.beam.model.jobmanagement.v1.JobApi.JobState;
import org.apache.beam.model.pipeline.v1.RunnerApi;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.PipelineResult;
import org.apache.beam.sdk.options.StreamingOptions;
import org.apache.beam.vendor.grpc.v1p69p0.com.google.protobuf.Struct;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** A job in the job server, from its preparation to its end. It is thread-safe. */
final class SubmittedJob {
  /** This exceeds the stop's own timeout, since an earlier cancel would look like a clean stop. */
  private static final org.joda.time.Duration EXIT_TIMEOUT =
      org.joda.time.Duration.standardSeconds(RunningJob.STOP_TIMEOUT.toSeconds() + 1);

  final String id = "job-" + UUID.randomUUID();
  final JobEvents events = new JobEvents();

  private final String name;
  private final RunnerApi.Pipeline pipeline;
  private final Struct options;
  private final StagedArtifacts artifacts;
  private volatile @Nullable StrobeResult result;
  private boolean draining;

  SubmittedJob(JobApi.PrepareJobRequest request, StagedArtifacts artifacts) {

    this.name = request.getJobName();
    this.pipeline = PortableSession.chooseEnvironments(request.getPipeline());
    this.options = SubmittedOptions.normalize(request.getPipelineOptions());
    this.artifacts = artifacts;
    artifacts.expect(id, pipeline);
  }

  RunnerApi.Pipeline pipeline() {
    return pipeline;
  }

  JobApi.JobInfo info() {
    return JobApi.JobInfo.newBuilder()
        .setJobId(id)
        .setJobName(name)
        .setPipelineOptions(options)
        .setState(events.state().getState())
        .build();
  }

  boolean isOnlyPrepared() {
    return events.state().getState() == JobState.Enum.STOPPED;
  }

  /** Returns once the job runs. If it is refused, this throws, and the job has failed. */
  synchronized void start(String host) throws IOException {
    if (!isOnlyPrepared()) {
      throw new IllegalArgumentException(
          "The job %s was run or cancelled already. Prepare it again.".formatted(id));
    }
    events.enter(JobState.Enum.STARTING);
    Thread thread = Thread.currentThread();
    ClassLoader before = thread.getContextClassLoader();
    URLClassLoader classes = null;
    try {
      RunnerApi.Pipeline resolved = artifacts.resolve(id, pipeline);
      classes = StagedArtifacts.classesOf(resolved);
      // The job's threads inherit this class loader.
      thread.setContextClassLoader(classes);
      watch(launch(resolved, host), classes);
    } catch (IOException | RuntimeException | LinkageError e) {
      release(classes);
      events.fail(describe(e));
      throw e;
    } finally {
      thread.setContextClassLoader(before);
    }
  }

  private StrobeResult launch(RunnerApi.Pipeline resolved, String host) {
    StrobeOptions parsed = SubmittedOptions.parse(options);
    parsed.as(WorkerOptions.class).setFnApiHost(host);
    StrobeResult started =
        new JobStarter(parsed)
            .start(PortableSession.ofSubmitted(resolved, parsed, options, events::log));
    result = started;
    if (parsed.as(StreamingOptions.class).isStreaming() && parsed.getCheckpointLocation() == null) {
      // Python drops a misspelt option, and its user may not see the server's log.
      events.warn("This job has no --checkpoint_location, so its state ends with it.");
    }
    events.enter(JobState.Enum.RUNNING);
    if (draining) {
      drain();
    }
    return started;
  }

  private void watch(StrobeResult started, URLClassLoader classes) {
    Runnable awaitEnd =
        () -> {
          try {
            PipelineResult.State end = started.waitUntilFinish();
            release(classes);
            events.enter(JobState.Enum.valueOf(end.name()));
          } catch (RuntimeException e) {
            release(classes);
            events.fail(describe(e));
          }
        };
    new DaemonThreads("strobe-job").newThread(awaitEnd).start();
  }

  private void release(@Nullable URLClassLoader classes) {
    try (classes) {
      artifacts.remove(id);
    } catch (IOException e) {
      LoggerFactory.getLogger(SubmittedJob.class).debug("Could not close the jars of {}", id, e);
    }
  }

  /** Returns once the job has ended. */
  synchronized void cancel() {
    StrobeResult running = result;
    if (running == null) {
      release(null);
      events.enter(JobState.Enum.CANCELLED);
    } else if (!events.hasEnded()) {
      events.enter(JobState.Enum.CANCELLING);
      if (running.cancel() == PipelineResult.State.CANCELLED) {
        events.enter(JobState.Enum.CANCELLED);
      }
    }
  }

  /**
   * A streaming job with a checkpoint is stopping by itself, and is given time to commit. Any other
   * is cancelled.
   */
  void endWithProcess() {
    StrobeResult running = result;
    try {
      if (running == null
          || !JobStarter.stopsOnExit(running)
          || running.waitUntilFinish(EXIT_TIMEOUT) == null) {
        cancel();
      }
    } catch (Pipeline.PipelineExecutionException e) {
      events.fail(describe(e));
    }
  }

  /** A job that has not run yet drains as soon as it does. */
  synchronized void drain() {
    draining = true;
    StrobeResult running = result;
    if (running != null && running.drain() == PipelineResult.State.DRAINING) {
      events.enter(JobState.Enum.DRAINING);
    }
  }

  JobApi.MetricResults metrics() {
    JobApi.MetricResults.Builder all = JobApi.MetricResults.newBuilder();
    StrobeResult running = result;
    if (running != null) {
      // Count as committed only the epochs that are already known to be.
      RemoteMetrics metrics = ((JobMetrics) running.metrics()).read(Long.MIN_VALUE);
      metrics.attempted().values().forEach(step -> all.addAllAttempted(step.getMonitoringInfos()));
      metrics.committed().values().forEach(step -> all.addAllCommitted(step.getMonitoringInfos()));
    }
    return all.build();
  }

  /** Returns the message of Strobe's or a worker's error, and the stack trace of any other. */
  static String describe(Throwable failure) {
    Throwable cause =
        failure instanceof Pipeline.PipelineExecutionException
            ? requireNonNullElse(failure.getCause(), failure)
            : failure;
    boolean isRefusal =
        !(failure instanceof Pipeline.PipelineExecutionException)
            && (cause instanceof IllegalArgumentException
                || cause instanceof UnsupportedOperationException
                || (cause instanceof IllegalStateException && cause.getCause() == null));
    if (isRefusal || cause instanceof WorkerException || cause instanceof NonRetryableException) {
      return cause.getCause() instanceof ClassNotFoundException missing
          ? cause.getMessage() + ". Stage the jar that has " + missing.getMessage()
          : cause.getMessage() + notesOn(cause);
    }
    java.io.StringWriter trace = new java.io.StringWriter();
    cause.printStackTrace(new java.io.PrintWriter(trace));
    return trace.toString();
  }

  private static String notesOn(Throwable cause) {
    return Stream.of(cause.getSuppressed())
        .filter(FailureNote.class::isInstance)
        .map(note -> "\n" + note.getMessage())
        .distinct()
        .collect(Collectors.joining());
  }
}

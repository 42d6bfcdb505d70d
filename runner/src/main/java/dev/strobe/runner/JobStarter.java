package dev.strobe.runner;

import dev.strobe.execution.job.ExecutionBackend;
import dev.strobe.execution.job.JobSettings;
import dev.strobe.execution.job.RunningJob;
import dev.strobe.execution.job.StandbyDriver;
import dev.strobe.execution.local.LocalBackend;
import dev.strobe.execution.operator.StepException;
import dev.strobe.execution.plan.Plan;
import dev.strobe.operators.metrics.JobMetrics;
import dev.strobe.operators.shared.BeamResources;
import dev.strobe.runner.monitor.MonitoredJob;
import dev.strobe.runner.monitor.TransformGraph;
import dev.strobe.runner.replay.FailureSaver;
import dev.strobe.runner.replay.JobCapture;
import dev.strobe.runner.replay.Launch;
import dev.strobe.runner.spi.Cluster;
import dev.strobe.runner.spi.OtherSdks;
import dev.strobe.runner.upgrade.DryRun;
import dev.strobe.runner.upgrade.NewJob;
import dev.strobe.runner.upgrade.PlannedJob;
import dev.strobe.state.Checkpoint;
import dev.strobe.state.Commit;
import dev.strobe.translation.Planner;
import dev.strobe.translation.primitives.InFlightSteps;
import dev.strobe.translation.primitives.PlanSettings;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.function.LongConsumer;
import org.apache.beam.model.pipeline.v1.RunnerApi;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.PipelineResult.State;
import org.apache.beam.sdk.io.FileSystems;
import org.apache.beam.sdk.metrics.MetricsEnvironment;
import org.apache.beam.sdk.metrics.MetricsOptions;

/**
 * Starts a job from its portable form, for the runner and the job server. Internal: not part of the
 * public API.
 */
public final class JobStarter {

  private final StrobeOptions options;
  private final Optional<Cluster> cluster;
  private final JobSettings settings;
  private final PlanSettings planSettings;

  /** Checks the options. */
  public JobStarter(StrobeOptions options) {
    OptionMigration.refuseLossOfState(options);
    RunnerSettings.checkStandby(options);
    this.options = options;
    this.cluster = findCluster(options);
    RunnerSettings.checkAutoscale(options, cluster.isPresent());
    this.settings = RunnerSettings.forJob(options, cluster.isPresent());
    this.planSettings = RunnerSettings.forPlan(options, cluster.isPresent());
  }

  /** Empty for a job that runs in this JVM. */
  private static Optional<Cluster> findCluster(StrobeOptions options) {
    Optional<Cluster> found = ServiceLoader.load(Cluster.class).findFirst();
    if (options.getCluster() == null) {
      return found.filter(Cluster::hasSubmittedThisProcess);
    }
    if (found.isEmpty()) {
      throw new IllegalArgumentException(
          "--cluster needs dev.strobe:strobe-spark. Add that dependency, and in a shaded jar keep its META-INF/services.");
    }
    return found;
  }

  /** Starts a job that has SDK workers. The job owns the session, even if this throws. */
  public StrobeResult start(OtherSdks.Session session) {
    try {
      if (cluster.isPresent()) {
        throw new UnsupportedOperationException(
            "Portable pipelines cannot run on a cluster. Leave --cluster out, or write every step in Java and use StrobeRunner.");
      }
      Plan plan = session.plan(planSettings);
      return start(planned(session.pipeline(), plan, true), session::returnTo, session::close);
    } catch (RuntimeException | Error e) {
      session.close();
      throw e;
    }
  }

  /** Whether the job commits and ends by itself when the process exits. */
  public static boolean stopsOnExit(StrobeResult result) {
    return result.stopsOnExit();
  }

  StrobeResult start(RunnerApi.Pipeline pipeline) {
    return ServiceLoader.load(OtherSdks.class)
        .findFirst()
        .flatMap(otherSdks -> otherSdks.open(pipeline, options))
        .map(this::start)
        .orElseGet(
            () ->
                start(
                    planned(pipeline, Planner.plan(pipeline, planSettings), false),
                    epoch -> {},
                    () -> {}));
  }

  private PlannedJob planned(RunnerApi.Pipeline pipeline, Plan plan, boolean portable) {
    return new PlannedJob(RunnerSettings.forUpgrade(options, plan), pipeline, options, portable);
  }

  private StrobeResult start(PlannedJob planned, LongConsumer resetWorkers, Runnable cleanUp) {
    NewJob newJob = planned.job();
    JobCapture.stopHereIfCaptured(planned);
    DryRun.stopHereIfUnderWay(planned);
    FlinkStart.of(options).ifPresent(start -> start.check(options, planned));
    MetricsEnvironment.setMetricsSupported(true);
    FileSystems.setDefaultPipelineOptions(options);
    StepPreparation preparation = new StepPreparation(newJob.plan(), options.isStandby());

    BeamResources resources = new BeamResources(options);
    JobMetrics metrics = resources.metrics();
    MetricsPush push = new MetricsPush(options.as(MetricsOptions.class), metrics);
    JobObservers observers = new JobObservers(options);
    RunningJob job;
    try {
      job =
          run(
              planned,
              preparation,
              // Autoscaling goes by the time that the probes measure.
              options.getAutoscale() == null ? observers.adapt(newJob.plan()) : newJob.plan(),
              resources,
              (epoch, afterFailure) -> {
                if (afterFailure) {
                  resetWorkers.accept(epoch);
                }
                resources.returnTo(epoch);
              });
    } catch (RuntimeException | Error e) {
      observers.close(State.FAILED);
      throw e;
    }
    StrobeResult result =
        new StrobeResult(
            job,
            metrics,
            push,
            outcome -> {
              cleanUp.run();
              observers.close(outcome);
            });
    TransformGraph transformGraph = TransformGraph.of(job.plan(), planned.pipeline());
    observers.watch(new MonitoredJob(job.plan(), transformGraph, cluster.isPresent(), job, result));
    return result;
  }

  private RunningJob run(
      PlannedJob planned,
      StepPreparation preparation,
      Plan plan,
      BeamResources resources,
      RunningJob.Reset beforeRestart) {
    try {
      ExecutionBackend backend =
          cluster.isEmpty()
              ? new LocalBackend(settings, resources)
              : cluster.get().connect(resources, plan, settings);
      if (options.isStandby()) {
        return standBy(planned, preparation, plan, backend, beforeRestart);
      }
      Checkpoint checkpoint = openCheckpoint(planned, backend);
      return RunningJob.start(
          InFlightSteps.addFor(plan, checkpoint.latest()),
          backend,
          checkpoint,
          beforeRestart,
          new FailureSaver(checkpoint, Launch.ofThisJob()));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException("Interrupted while starting the job", e);
    } catch (StepException failure) {
      throw new Pipeline.PipelineExecutionException(FailureMessages.report(failure));
    }
  }

  private RunningJob standBy(
      PlannedJob planned,
      StepPreparation preparation,
      Plan plan,
      ExecutionBackend backend,
      RunningJob.Reset beforeRestart)
      throws InterruptedException {
    StandbyDriver driver;
    try {
      driver = new StandbyStart(options, planned, preparation, backend).begin();
    } catch (InterruptedException | RuntimeException | Error e) {
      backend.close();
      throw e;
    }
    Optional<Commit> commit =
        driver.standby().claimed().map(Checkpoint::latest).orElseGet(driver.standby()::lastCommit);
    Launch launch = Launch.ofThisJob();
    return RunningJob.standBy(
        InFlightSteps.addFor(plan, commit),
        backend,
        driver,
        beforeRestart,
        checkpoint -> new FailureSaver(checkpoint, launch));
  }

  private Checkpoint openCheckpoint(PlannedJob planned, ExecutionBackend backend) {
    try {
      return Checkpoints.open(options, planned, backend.settings().parallelism());
    } catch (RuntimeException | Error e) {
      backend.close();
      throw e;
    }
  }
}

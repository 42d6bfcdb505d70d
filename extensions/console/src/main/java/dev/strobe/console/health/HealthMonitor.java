package dev.strobe.console.health;

import static java.util.Objects.requireNonNullElse;

import dev.strobe.console.view.JobStatus;
import dev.strobe.console.view.Stats;
import dev.strobe.execution.epoch.JobStats;
import dev.strobe.execution.operator.Clock;
import dev.strobe.execution.operator.ForeignException;
import dev.strobe.execution.operator.StepException;
import dev.strobe.execution.plan.Plan;
import dev.strobe.execution.task.TaskStatus;
import dev.strobe.runner.monitor.MonitoredJob;
import dev.strobe.runner.monitor.TransformGraph;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.beam.sdk.util.UserCodeException;
import org.jspecify.annotations.Nullable;

/** Takes a job's {@link Vitals} for its {@link Diagnosis}. One thread calls it. */
public final class HealthMonitor {
  private final MonitoredJob job;
  private final Diagnosis diagnosis;

  public HealthMonitor(MonitoredJob job) {
    this.job = job;
    // The user may have asked for long epochs, whose stages then take long too.
    long stallMillis =
        Math.max(
            Long.getLong("strobe.stallWarningMillis", 30_000),
            requireNonNullElse(job.engine().settings().epochMillis(), 0L));
    List<List<String>> stages =
        IntStream.range(0, job.plan().stages().size()).mapToObj(this::transformsOf).toList();
    this.diagnosis =
        new Diagnosis(
            new Diagnosis.Subject(job.plan().kind() == Plan.Kind.BATCH, stallMillis, stages),
            Clock.SYSTEM.ticks());
  }

  public Health update(JobStatus status, List<TaskStatus> tasks) {
    JobStats stats = job.engine().jobStats();
    Stats figures = status.job().figures();
    return diagnosis.update(
        new Vitals(
            Clock.SYSTEM.ticks(),
            stats.waits(),
            tasks,
            stats.restarts(),
            lastFailure(),
            stats.deadLetters(),
            new Vitals.Load(
                figures.backlogBytes(),
                figures.watermarkLagMillis(),
                requireNonNullElse(figures.elementsPerSecond(), 0.0) > 0,
                Bottleneck.of(
                    status.steps(), job.transformGraph(), job.engine().settings().realTime()))));
  }

  public Health ended(String state, boolean resumable) {
    Vitals.Failure failure = state.equals("FAILED") ? lastFailure() : null;
    return Health.of(
        Condition.ENDED,
        "The job has ended as %s%s, and %s."
            .formatted(
                state,
                failure == null ? "" : " after " + failure.describe(),
                resumable ? "can be resumed from its checkpoint" : "cannot be resumed"),
        failure == null ? null : failure.transform());
  }

  private Vitals.@Nullable Failure lastFailure() {
    return job.engine().jobStats().failures().stream()
        .findFirst()
        .map(failed -> describe(failed.cause()))
        .orElse(null);
  }

  private Vitals.Failure describe(Throwable failure) {
    Throwable cause = failure;
    while ((cause instanceof StepException || cause instanceof UserCodeException)
        && cause.getCause() != null) {
      cause = cause.getCause();
    }
    String message = failure instanceof StepException ? String.valueOf(failure.getMessage()) : "";
    Optional<TransformGraph.Part> failed =
        job.transformGraph().parts().values().stream()
            .filter(part -> message.contains(Words.quoted(part.step().name())))
            .findFirst();
    return new Vitals.Failure(
        failed.map(TransformGraph.Part::transform).orElse(null),
        failed.map(part -> part.step().path().label()).orElse(""),
        ForeignException.typeNameOf(cause).replaceFirst(".*\\.", ""));
  }

  private List<String> transformsOf(int stage) {
    return job.transformGraph().parts().values().stream()
        .filter(part -> part.stage() == stage)
        .map(TransformGraph.Part::transform)
        .toList();
  }
}

package dev.strobe.console.view;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.strobe.execution.epoch.JobStats;
import dev.strobe.execution.job.JobSettings;
import dev.strobe.execution.operator.Clock;
import dev.strobe.execution.operator.Hold;
import dev.strobe.execution.operator.StepException;
import dev.strobe.execution.plan.Plan;
import dev.strobe.execution.task.TaskId;
import dev.strobe.execution.task.TaskStatus;
import dev.strobe.operators.beam.BeamNames;
import dev.strobe.operators.layout.Layout;
import dev.strobe.runner.inspect.DecodedCall;
import dev.strobe.runner.monitor.MonitoredJob;
import dev.strobe.runner.monitor.TransformGraph;
import dev.strobe.state.StoreVersion;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.beam.sdk.util.UserCodeException;
import org.jspecify.annotations.Nullable;

/** Computes what the console shows from a job's tasks. One thread collects, and any may read. */
public final class StatusCollector {
  private static final int LONGEST_TRACE = 20_000;

  public record CommitLine(long epoch, String at, long writingMillis) {}

  public record ErrorLine(
      String at, boolean restarted, String message, String trace, @Nullable DecodedCall call) {}

  private final MonitoredJob job;
  private final String name;
  private final Secrets secrets;
  private final FailedCalls failedCalls;
  private final String startedAt = Instant.ofEpochMilli(Clock.SYSTEM.millis()).toString();
  private final Map<String, StepStats> steps = new LinkedHashMap<>();
  private final Set<String> withKeyedState = new HashSet<>();
  private final ChartHistory history = new ChartHistory();
  private volatile List<TaskStatus> latestTasks = List.of();
  private final TimeStats time;
  private volatile JobStatus latest;

  public StatusCollector(MonitoredJob job, String name, Secrets secrets) {
    this.job = job;
    this.name = name;
    this.secrets = secrets;
    this.failedCalls = new FailedCalls(secrets);
    this.time = new TimeStats(job.plan(), job.transformGraph());

    for (TransformGraph.Part part : job.transformGraph().parts().values()) {
      steps.put(part.step().name(), new StepStats(part, Clock.SYSTEM.ticks()));
      String layout = part.step().stateLayout();
      if (layout != null && Layout.parse(layout).hasRows()) {
        withKeyedState.add(part.transform());
      }
    }
    this.latest = statusOf(List.of());
  }

  public void collect() {
    latestTasks = job.engine().readTasks();
    time.update(latestTasks);
    latest = statusOf(latestTasks);
    history.add(Clock.SYSTEM.millis(), latest.job().figures(), job.engine().jobStats());
  }

  public JobStatus latest() {
    return latest;
  }

  /** Also those that have not reported their steps yet. */
  public List<TaskStatus> latestTasks() {
    return latestTasks;
  }

  public TimeStats time() {
    return time;
  }

  public ChartHistory history() {
    return history;
  }

  /** Explains what holds back a step's watermark, or that of a transform's slowest step. */
  public WatermarkChain whyIsItHeld(String stepOrTransform, Function<Hold, String> holds) {
    return WatermarkChain.from(stepOrTransform, holds, job.transformGraph(), latest, secrets);
  }

  public List<CommitLine> commits() {
    return job.engine().jobStats().commits().stream()
        .map(
            commit ->
                new CommitLine(commit.epoch(), commit.at().toString(), commit.writingMillis()))
        .toList();
  }

  public List<ErrorLine> errors() {
    return job.engine().jobStats().failures().stream().map(this::describe).toList();
  }

  private ErrorLine describe(JobStats.Failed failure) {
    StringWriter text = new StringWriter();
    failure.cause().printStackTrace(new PrintWriter(text));
    String trace = secrets.hideIn(text.toString());
    Throwable cause = failure.cause();
    if (cause instanceof StepException && cause.getCause() != null) {
      cause =
          cause.getCause() instanceof UserCodeException wrapper
              ? wrapper.getCause()
              : cause.getCause();
    }
    String where =
        failure.cause() instanceof StepException
            ? BeamNames.shortened(String.valueOf(failure.cause().getMessage())) + ": "
            : "";
    return new ErrorLine(
        failure.at().toString(),
        failure.restarted(),
        secrets.hideIn(where + cause),
        trace.substring(0, Math.min(trace.length(), LONGEST_TRACE)),
        failedCalls.behind(failure.cause()));
  }

  private JobStatus statusOf(List<TaskStatus> statuses) {
    Map<TaskId, TaskStatus> oneCopyEach = new LinkedHashMap<>();
    statuses.forEach(task -> oneCopyEach.putIfAbsent(task.id(), task));
    Map<String, List<JobStatus.TaskStep>> tasks =
        oneCopyEach.values().stream()
            .flatMap(task -> task.steps().stream().map(step -> new JobStatus.TaskStep(task, step)))
            .collect(Collectors.groupingBy(each -> each.step().name()));
    Map<String, Long> stored =
        job.engine().lastCommit().stream()
            .flatMap(commit -> commit.stores().stream())
            .collect(
                Collectors.groupingBy(
                    StoreVersion::name, Collectors.summingLong(StoreVersion::sizeInBytes)));
    long now = Clock.SYSTEM.ticks();
    Map<String, JobStatus.Step> summed = new LinkedHashMap<>();
    steps.forEach(
        (step, stats) ->
            summed.put(
                step,
                stats.update(
                    tasks.getOrDefault(step, List.of()),
                    stored.getOrDefault(step, 0L),
                    now,
                    Clock.SYSTEM.millis())));
    return new JobStatus(
        overviewOf(summed),
        List.copyOf(summed.values()),
        UserMetric.of(job.result().metrics().allMetrics()),
        tasks);
  }

  private JobStatus.Job overviewOf(Map<String, JobStatus.Step> summed) {
    List<JobStatus.Transform> transforms = new ArrayList<>();
    List<Stats> readers = new ArrayList<>();
    job.transformGraph()
        .byTransform()
        .forEach(
            (transform, parts) -> {
              transforms.add(transformOf(transform, parts, summed));
              parts.stream()
                  .filter(TransformGraph.Part::reads)
                  .reduce((first, last) -> last)
                  .ifPresent(
                      reader ->
                          readers.add(requireNonNull(summed.get(reader.step().name())).figures()));
            });
    List<Stats> all = transforms.stream().map(JobStatus.Transform::figures).toList();
    Stats stats =
        Stats.of(
            all,
            Stats.known(readers, Stats::elementsPerSecond).reduce(Double::sum).orElse(null),
            all.stream().mapToDouble(Stats::backPressure).max().orElse(0));
    JobStats jobStats = job.engine().jobStats();
    JobSettings settings = job.engine().settings();
    String streamingMode = settings.realTime() ? "real-time" : "micro-batch";
    return new JobStatus.Job(
        name,
        job.result().getState().name(),
        job.plan().kind() == Plan.Kind.BATCH ? "batch" : streamingMode,
        job.onCluster(),
        settings.parallelism(),
        startedAt,
        jobStats.openEpoch(),
        commits().stream().findFirst().map(CommitLine::at).orElse(null),
        jobStats.restarts(),
        stats,
        transforms);
  }

  /** A transform has the rate of its busiest step, and the back-pressure of its last step. */
  private JobStatus.Transform transformOf(
      String transform, List<TransformGraph.Part> parts, Map<String, JobStatus.Step> summed) {
    List<JobStatus.Step> own =
        parts.stream().map(part -> requireNonNull(summed.get(part.step().name()))).toList();
    List<Stats> stats = own.stream().map(JobStatus.Step::figures).toList();
    return new JobStatus.Transform(
        transform,
        feeding(transform, parts, TransformGraph.Part::inputs),
        feeding(transform, parts, TransformGraph.Part::sideInputs),
        withKeyedState.contains(transform),
        own.stream().mapToLong(step -> requireNonNullElse(step.elements(), 0L)).max().orElse(0),
        Stats.of(
            stats,
            Stats.known(stats, Stats::elementsPerSecond).max(Double::compare).orElse(null),
            stats.get(stats.size() - 1).backPressure()));
  }

  private List<String> feeding(
      String transform,
      List<TransformGraph.Part> parts,
      Function<TransformGraph.Part, List<String>> inputs) {
    return parts.stream()
        .flatMap(part -> inputs.apply(part).stream())
        .map(step -> job.transformGraph().part(step).transform())
        .filter(other -> !other.equals(transform))
        .distinct()
        .toList();
  }
}

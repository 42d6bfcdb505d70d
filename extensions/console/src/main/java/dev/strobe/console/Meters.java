package dev.strobe.console;

import static java.util.Objects.requireNonNullElse;

import dev.strobe.console.view.JobStatus;
import dev.strobe.console.view.Stats;
import dev.strobe.console.view.StatusCollector;
import dev.strobe.console.view.UserMetric;
import dev.strobe.execution.epoch.JobStats;
import dev.strobe.execution.job.RunningJob;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.FunctionTimer;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Metrics;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.composite.CompositeMeterRegistry;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;

/** Publishes a job's statistics as Micrometer meters, to the console and the global registry. */
final class Meters {
  private final PrometheusMeterRegistry prometheus =
      new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
  private final CompositeMeterRegistry all = new CompositeMeterRegistry().add(prometheus);
  private final StatusCollector collector;
  private final Tags job;
  private final Map<Tags, Long> userValues = new ConcurrentHashMap<>();
  private boolean closed;

  Meters(StatusCollector collector, RunningJob engine, HealthMeters health) {
    JobStats jobStats = engine.jobStats();
    this.collector = collector;
    this.job = Tags.of("job_name", collector.latest().job().name());
    Metrics.globalRegistry.getRegistries().forEach(all::add);
    health.bindTo(all);
    new RoleMeters(health.jobName(), engine::role).bindTo(all);
    new ScaleMeters(health.jobName(), engine).bindTo(all);
    count("strobe.restarts", "Returns to the last commit", job, status -> status.job().restarts());
    gauge("strobe.epoch", "The open epoch", job, status -> status.job().epoch());
    Gauge.builder(
            "strobe.commit.age.seconds",
            () ->
                jobStats.commits().stream()
                    .findFirst()
                    .map(last -> Duration.between(last.at(), Instant.now()).toMillis() / 1000.0)
                    .orElse(Double.NaN))
        .description("Since the last commit")
        .tags(job)
        .register(all);
    time("strobe.epoch.length", "From one epoch's end to the next", jobStats, JobStats.Span.EPOCH);
    time(
        "strobe.latency",
        "For an epoch's end to pass through the job",
        jobStats,
        JobStats.Span.PASSAGE);
    time("strobe.commit.writing", "For a commit to be written", jobStats, JobStats.Span.WRITING);
    time(
        "strobe.commit.latency",
        "For a commit's oldest work to become durable",
        jobStats,
        JobStats.Span.UNCOMMITTED);
    for (int i = 0; i < collector.latest().job().transforms().size(); i++) {
      addTransform(i);
      String name = collector.latest().job().transforms().get(i).name();
      gauge(
          "strobe.dead.letters",
          "Calls that are set aside",
          job.and("transform", name),
          // A former owner's count is out of date.
          status -> engine.role().isStandby() ? 0 : Letters.countIn(name, jobStats.deadLetters()));
    }
  }

  static boolean haveAnotherReader() {
    return !Metrics.globalRegistry.getRegistries().isEmpty();
  }

  String scrape() {
    return prometheus.scrape();
  }

  private void addTransform(int index) {
    Function<JobStatus, JobStatus.Transform> transform =
        status -> status.job().transforms().get(index);
    Function<JobStatus, Stats> stats = transform.andThen(JobStatus.Transform::figures);
    Tags tags = job.and("transform", transform.apply(collector.latest()).name());
    count(
        "strobe.elements",
        "Elements through its busiest step",
        tags,
        status -> transform.apply(status).elements());
    gauge(
        "strobe.back.pressure.ratio",
        "The share of time spent waiting for a later stage",
        tags,
        status -> stats.apply(status).backPressure());
    gauge(
        "strobe.time.ratio",
        "The share of a task's time spent in its slowest step",
        tags,
        status -> requireNonNullElse(stats.apply(status).timeShare(), Double.NaN));
    gauge(
        "strobe.busy.ratio",
        "The share of time that its busiest task works",
        tags,
        status -> requireNonNullElse(stats.apply(status).busy(), Double.NaN));
    gauge(
        "strobe.skew.ratio",
        "The elements of its busiest keyed task, over the mean",
        tags,
        status -> requireNonNullElse(stats.apply(status).skew(), Double.NaN));
    count(
        "strobe.late.elements",
        "Elements taken although the watermark had passed them",
        tags,
        status -> stats.apply(status).lateElements());
    count(
        "strobe.dropped.elements",
        "Elements dropped because they were too late",
        tags,
        status -> stats.apply(status).droppedElements());
    gauge(
        "strobe.backlog.bytes",
        "What a source has yet to read",
        tags,
        status -> scaled(stats.apply(status).backlogBytes(), 1));
    gauge(
        "strobe.state.bytes",
        "State in the last commit",
        tags,
        status -> stats.apply(status).stateBytes());
    gauge(
        "strobe.heap.bytes",
        "Caches and buffers on the heap",
        tags,
        status -> stats.apply(status).heapBytes());
    gauge(
        "strobe.watermark.lag.seconds",
        "How far the watermark trails the clock",
        tags,
        status -> scaled(stats.apply(status).watermarkLagMillis(), 1000));
  }

  /** Registers the user's new metrics, which appear when user code first uses them. */
  synchronized void addNewUserMetrics() {

    for (UserMetric metric : closed ? List.<UserMetric>of() : collector.latest().metrics()) {
      Tags tags =
          job.and(
              "transform",
              metric.transform(),
              "namespace",
              metric.namespace(),
              "name",
              metric.name(),
              "kind",
              metric.kind());
      if (userValues.put(tags, metric.value()) == null) {
        // Beam's counters may fall, so even they are gauges.
        gauge(
            "strobe.user.metric",
            "One of the pipeline's own metrics",
            tags,
            status -> scaled(userValues.get(tags), 1));
      }
    }
  }

  synchronized void close() {
    closed = true;
    all.clear();
    prometheus.close();
  }

  private void gauge(String name, String meaning, Tags tags, ToDoubleFunction<JobStatus> value) {
    Gauge.builder(name, collector, read -> value.applyAsDouble(read.latest()))
        .description(meaning)
        .tags(tags)
        .register(all);
  }

  private void count(String name, String meaning, Tags tags, ToDoubleFunction<JobStatus> value) {
    FunctionCounter.builder(name, collector, read -> value.applyAsDouble(read.latest()))
        .description(meaning)
        .tags(tags)
        .register(all);
  }

  private void time(String name, String meaning, JobStats jobStats, JobStats.Span span) {
    FunctionTimer.builder(
            name,
            jobStats,
            read -> read.total(span).count(),
            read -> read.total(span).millis(),
            TimeUnit.MILLISECONDS)
        .description(meaning)
        .tags(job)
        .register(all);
  }

  private static double scaled(@Nullable Long value, double unit) {
    return value == null ? Double.NaN : value / unit;
  }
}

package dev.strobe.console;

import dev.strobe.execution.job.RunningJob;
import dev.strobe.execution.scale.AutoscaleStatus;
import dev.strobe.execution.scale.RescaleStatus;
import dev.strobe.execution.scale.Rescaled;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.util.function.Supplier;
import java.util.function.ToDoubleFunction;

/** Publishes a job's present parallelism and mode, and its rescales. */
record ScaleMeters(String jobName, RunningJob job) implements MeterBinder {
  @Override
  public void bindTo(MeterRegistry registry) {
    gauge(registry, "strobe.parallelism", "In effect", () -> job.settings().parallelism());
    gauge(
        registry,
        "strobe.real.time",
        "1 in real-time mode, else 0",
        () -> job.settings().policyFor(job.plan()).runsStagesAtOnce() ? 1 : 0);
    gauge(
        registry,
        "strobe.rescaling",
        "1 while a rescale is under way",
        () -> job.rescales().underWay() == null ? 0 : 1);
    gauge(
        registry,
        "strobe.rescale.pause.seconds",
        "The pause of the last rescale",
        () -> {
          Rescaled last = job.rescales().last();
          return last == null ? Double.NaN : last.pauseMillis() / 1000.0;
        });
    count(registry, "succeeded", RescaleStatus::succeeded);
    count(registry, "failed", RescaleStatus::failed);
    if (job.autoscaling().isPresent()) {
      gauge(registry, "strobe.executors", "In use", () -> autoscaling().executors());
      gauge(registry, "strobe.executors.wanted", "Asked for", () -> autoscaling().wanted());
      gauge(
          registry,
          "strobe.executors.busy",
          "The share of their capacity in use",
          () -> autoscaling().busy());
      FunctionCounter.builder(
              "strobe.autoscale.decisions",
              job,
              running -> running.autoscaling().orElseThrow().decisions())
          .description("Decisions to add or release executors")
          .tags("job_name", jobName)
          .register(registry);
    }
  }

  private AutoscaleStatus autoscaling() {
    return job.autoscaling().orElseThrow();
  }

  private void gauge(MeterRegistry registry, String name, String meaning, Supplier<Number> value) {
    Gauge.builder(name, value).description(meaning).tags("job_name", jobName).register(registry);
  }

  private void count(MeterRegistry registry, String outcome, ToDoubleFunction<RescaleStatus> of) {
    FunctionCounter.builder("strobe.rescales", job, running -> of.applyAsDouble(running.rescales()))
        .description("Changes of the parallelism or mode")
        .tags("job_name", jobName, "outcome", outcome)
        .register(registry);
  }
}

package dev.strobe.console;

import dev.strobe.console.health.Condition;
import dev.strobe.console.health.Health;
import dev.strobe.console.health.LatestHealth;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.MeterBinder;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.util.Locale;

/** Publishes a job's {@link Health} as meters. */
record HealthMeters(String jobName, LatestHealth health) implements MeterBinder {
  @Override
  public void bindTo(MeterRegistry registry) {
    for (Condition condition : Condition.values()) {
      Gauge.builder("strobe.health", () -> health.get().condition() == condition ? 1 : 0)
          .description("1 for the job's condition, and 0 for the others")
          .tags("job_name", jobName, "condition", condition.name().toLowerCase(Locale.ROOT))
          .register(registry);
    }
    Gauge.builder("strobe.catch.up.seconds", () -> health.get().catchUpSeconds())
        .description("How long a backlog that shrinks will last")
        .tags("job_name", jobName)
        .register(registry);
  }

  /** For a job that has no other meters yet. */
  String scrapeAlone() {
    PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    try {
      bindTo(registry);
      return registry.scrape();
    } finally {
      registry.close();
    }
  }
}

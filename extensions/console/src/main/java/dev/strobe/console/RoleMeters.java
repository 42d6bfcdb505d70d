package dev.strobe.console;

import dev.strobe.execution.standby.RoleStatus;
import dev.strobe.state.OwnerState;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.util.function.Supplier;
import java.util.function.ToDoubleFunction;

/** Publishes whether a process owns its job, and how far a standby lags. */
record RoleMeters(String jobName, Supplier<RoleStatus> role) implements MeterBinder {
  @Override
  public void bindTo(MeterRegistry registry) {
    gauge(
        registry, "strobe.owner", "1 in the owner, 0 in a standby", now -> now.isStandby() ? 0 : 1);
    gauge(
        registry,
        "strobe.stopped",
        "1 in a standby whose job was stopped on purpose",
        now -> now.owner() == OwnerState.STOPPED ? 1 : 0);
    gauge(
        registry,
        "strobe.standby.lag.commits",
        "The commits that a standby's stores lack",
        now -> now.isStandby() ? now.lagCommits() : Double.NaN);
    gauge(
        registry,
        "strobe.standby.lag.seconds",
        "Since a standby saw the first commit that its stores lack",
        now -> now.isStandby() ? now.lagMillis() / 1000.0 : Double.NaN);
  }

  private void gauge(
      MeterRegistry registry, String name, String meaning, ToDoubleFunction<RoleStatus> value) {
    Gauge.builder(name, () -> value.applyAsDouble(role.get()))
        .description(meaning)
        .tags("job_name", jobName)
        .register(registry);
  }
}

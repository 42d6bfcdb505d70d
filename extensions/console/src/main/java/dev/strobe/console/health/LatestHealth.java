package dev.strobe.console.health;

import dev.strobe.execution.operator.Clock;

/**
 * The last verdict on a job, which expires. Reading it takes no lock and never touches the job, so
 * probes get an answer at once.
 */
public final class LatestHealth {
  private static final long VALID_MILLIS = 15_000;

  private record Dated(Health health, long at) {}

  private final Clock clock;
  private volatile Dated latest;

  public LatestHealth(Clock clock) {
    this.clock = clock;
    // Nothing renews this one, however long the start takes.
    this.latest = new Dated(Health.STARTING, Long.MAX_VALUE);
  }

  public void set(Health health) {
    latest = new Dated(health, clock.ticks());
  }

  public Health get() {
    Dated last = latest;
    long now = clock.ticks();
    if (now - VALID_MILLIS < last.at()) {
      return last.health();
    }
    String summary = "The console has been unable to read the job for %s, so its figures are old.";
    return Health.of(Condition.UNKNOWN, summary.formatted(Words.duration(now - last.at())), null);
  }
}

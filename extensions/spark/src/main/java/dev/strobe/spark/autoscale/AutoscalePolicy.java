package dev.strobe.spark.autoscale;

import dev.strobe.execution.scale.ExecutorRange;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Chooses a number of executors from a job's load. It grows quickly and shrinks slowly, and leaves
 * a wide band of load in which it does neither. It reads no clock and starts no thread.
 */
public final class AutoscalePolicy {
  /** How often it expects a {@link Load}. */
  public static final long PERIOD_MILLIS = 5000;

  private static final double TARGET = 0.55;
  private static final double OVERLOADED = 0.85;

  /** A job with less to do than this is not behind for want of executors. */
  private static final double BUSY_IF_BEHIND = 0.6;

  /** A smaller release is not worth a pause, and would follow mere noise. */
  private static final double MOST_KEPT = 0.75;

  /** Two periods at the limit, or six in which the backlog grows. */
  private static final int STRAIN_TO_GROW = 6;

  private static final int STRAIN_AT_LIMIT = 3;
  private static final long CATCH_UP_MILLIS = 60_000;
  private static final long SHORTEST_CALM_MILLIS = 30_000;
  private static final long LONGEST_CALM_MILLIS = 3_600_000;

  /** Growth so soon after a release shows that the release was a mistake. */
  private static final long REGRET_MILLIS = 600_000;

  /** The part of the added capacity that must show as throughput, if the job stays overloaded. */
  private static final double LEAST_GAIN = 0.25;

  /** A number of executors, and why. */
  public record Decision(int executors, String reason) {}

  private record Sample(long at, Load load) {}

  private record Growth(int from, double perSecond) {}

  private final ExecutorRange range;
  private final Deque<Sample> recent = new ArrayDeque<>();
  private int executors;
  private int strain;
  private long calmMillis = SHORTEST_CALM_MILLIS;
  private @Nullable Long releasedAt;
  private @Nullable Growth unproven;
  private long noGrowthUntil = Long.MIN_VALUE;
  private long noGrowthMillis = REGRET_MILLIS;

  public AutoscalePolicy(ExecutorRange range) {
    this.range = range;
  }

  /** Takes the load of the period that has just ended, in which the job had so many executors. */
  public Optional<Decision> decide(int present, Load load, long now) {
    if (present != executors) {
      executors = present;
      forgetLoads();
    }
    Sample previous = recent.peekLast();
    recent.add(new Sample(now, load));
    while (now - recent.element().at() >= calmMillis + PERIOD_MILLIS) {
      recent.remove();
    }
    if (previous == null) {
      return Optional.empty();
    }
    int more = strainOf(previous, load, now);
    strain = more == 0 ? 0 : strain + more;
    if (strain == 0) {
      unproven = null;
    }
    Optional<Decision> decision =
        strain >= STRAIN_TO_GROW ? grow(previous.load(), load, now) : shrink(now);
    decision.ifPresent(unused -> forgetLoads());
    return decision;
  }

  private void forgetLoads() {
    recent.clear();
    strain = 0;
  }

  private static int strainOf(Sample previous, Load load, long now) {
    long before = previous.load().backlogBytes();
    long backlog = load.backlogBytes();
    if (before < 0 || backlog <= 0) {
      return load.busy() >= OVERLOADED ? STRAIN_AT_LIMIT : 0;
    }
    double drainedPerMilli = (double) (before - backlog) / (now - previous.at());
    boolean catchesUp = drainedPerMilli * CATCH_UP_MILLIS >= backlog;
    if (load.busy() >= OVERLOADED) {
      return catchesUp ? 0 : STRAIN_AT_LIMIT;
    }
    return backlog > before && load.busy() >= BUSY_IF_BEHIND ? 1 : 0;
  }

  private Optional<Decision> grow(Load previous, Load load, long now) {
    double perSecond = (previous.perSecond() + load.perSecond()) / 2;
    Growth last = unproven;
    unproven = null;
    if (last != null && last.from() < executors) {
      double added = (double) executors / last.from() - 1;
      if (perSecond < last.perSecond() * (1 + LEAST_GAIN * added)) {
        noGrowthUntil = now + noGrowthMillis;
        noGrowthMillis = Math.min(LONGEST_CALM_MILLIS, 2 * noGrowthMillis);
        return Optional.of(new Decision(last.from(), "more executors did not make it faster"));
      }
    }
    // A job at its limit does not show how much more it needs.
    int wanted = range.clamp(Math.max(executors + 1, needed(load.busy())));
    if (wanted <= executors || now < noGrowthUntil) {
      return Optional.empty();
    }
    if (releasedAt != null) {
      long since = now - releasedAt;
      calmMillis =
          since < REGRET_MILLIS
              ? Math.min(LONGEST_CALM_MILLIS, 2 * (calmMillis + since))
              : SHORTEST_CALM_MILLIS;
      releasedAt = null;
    }
    unproven = new Growth(executors, perSecond);
    String backlog =
        load.backlogBytes() > 0
            ? " and has a backlog of %d bytes".formatted(load.backlogBytes())
            : "";
    return Optional.of(
        new Decision(
            wanted, "it is %d%% busy%s".formatted(Math.round(100 * load.busy()), backlog)));
  }

  /** Goes by the busiest task, since fewer executors would give that one still more to do. */
  private Optional<Decision> shrink(long now) {
    long calmFor = now - recent.element().at();
    if (calmFor < calmMillis) {
      return Optional.empty();
    }
    double peak = recent.stream().mapToDouble(sample -> sample.load().busiest()).max().orElse(1);
    int wanted = range.clamp(needed(peak));
    if (wanted >= executors || needed(peak) > MOST_KEPT * executors) {
      return Optional.empty();
    }
    releasedAt = now;
    return Optional.of(
        new Decision(
            wanted,
            "it was at most %d%% busy for %d s".formatted(Math.round(100 * peak), calmFor / 1000)));
  }

  private int needed(double busy) {
    return (int) Math.ceil(executors * busy / TARGET);
  }
}

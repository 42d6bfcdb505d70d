package dev.strobe.console.health;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Tells from a streaming job's recent load whether it is behind, and when it will catch up. */
final class Backlog {
  private static final int KEPT_LOADS = 30;

  /** A backlog must seem harmless for this long before the job counts as caught up. */
  private static final long SETTLING_MILLIS = 10_000;

  /** A smaller backlog that nobody reads may be no records at all, but Kafka's markers. */
  private static final long UNREAD_BYTES = 1_000_000;

  private static final long NOTABLE_LAG_MILLIS = 10_000;

  private final Trend bytes = new Trend();
  private final Trend lag = new Trend();
  private final Deque<Vitals.Load> loads = new ArrayDeque<>();
  private @Nullable Health verdict;
  private long confirmedAt;

  Optional<Health> update(long at, Vitals.Load load) {
    loads.add(load);
    if (loads.size() > KEPT_LOADS) {
      loads.remove();
    }
    if (Objects.equals(load.backlogBytes(), 0L)) {
      // Whatever came before is dealt with, and says nothing of the next backlog.
      bytes.clear();
      lag.clear();
    } else {
      bytes.add(at, load.backlogBytes());
      lag.add(at, load.watermarkLagMillis());
    }
    Health now = bytes.isKnown() ? judgeBytes() : judgeLag();
    if (now != null) {
      verdict = now;
      confirmedAt = at;
    } else if (at - confirmedAt >= SETTLING_MILLIS) {
      verdict = null;
    }
    return Optional.ofNullable(verdict);
  }

  /** Like {@link #bottleneck}, but never a read that may only be waiting. */
  @Nullable String certainBottleneck() {
    return isAtItsLimit() ? bottleneck() : null;
  }

  /** The transform that was named most often, if one was named most of the time. */
  private @Nullable String bottleneck() {
    Map<String, Long> votes =
        loads.stream()
            .map(Vitals.Load::bottleneck)
            .filter(Objects::nonNull)
            .map(Bottleneck::transform)
            .collect(
                Collectors.groupingBy(Function.identity(), TreeMap::new, Collectors.counting()));
    if (2 * votes.values().stream().mapToLong(Long::longValue).sum() <= loads.size()) {
      return null;
    }
    Map.Entry<String, Long> most =
        votes.entrySet().stream().max(Map.Entry.comparingByValue()).orElseThrow();
    // Two that are about as slow must not take turns.
    String named = verdict == null ? null : verdict.transform();
    return named != null && 2 * votes.getOrDefault(named, 0L) > most.getValue()
        ? named
        : most.getKey();
  }

  private boolean isAtItsLimit() {
    long certain =
        loads.stream()
            .filter(load -> load.bottleneck() != null && load.bottleneck().isCertain())
            .count();
    return 2 * certain > loads.size();
  }

  /** A job that keeps up always has some backlog, so that alone is not enough. */
  private @Nullable Health judgeBytes() {
    String backlog = "its backlog of " + Words.bytes((double) bytes.latest());
    double change = bytes.perSecond();
    if (bytes.least() >= UNREAD_BYTES && loads.stream().noneMatch(Vitals.Load::isReading)) {
      return behind("it reads nothing of " + backlog, null);
    }
    if (change > 0) {
      return behind(
          "%s grows by %s a minute, so at this rate it will never catch up"
              .formatted(backlog, Words.bytes(60 * change)),
          null);
    }
    if (change < 0) {
      return catchingUp(backlog, bytes.latest() / -change);
    }
    return isAtItsLimit() ? behind(backlog + " neither grows nor shrinks", null) : null;
  }

  /** An idle job's watermark lags too, so this counts only for a job at its limit. */
  private @Nullable Health judgeLag() {
    if (!lag.isKnown() || lag.latest() < NOTABLE_LAG_MILLIS || !isAtItsLimit()) {
      return null;
    }
    String lagging = "its watermark's lag of " + Words.duration(lag.latest());
    double change = lag.perSecond();
    if (change < 0) {
      return catchingUp(lagging, lag.latest() / -change);
    }
    return change > 0 ? behind(lagging + " is growing", null) : null;
  }

  private Health catchingUp(String what, double seconds) {
    long rounded = (long) Math.ceil(seconds);
    return behind(
        "%s is shrinking, and it will be caught up in about %s"
            .formatted(what, Words.duration(1000 * rounded)),
        rounded);
  }

  private Health behind(String how, @Nullable Long catchUpSeconds) {
    String bottleneck = bottleneck();
    String where =
        bottleneck == null ? "" : ", and " + Words.quoted(bottleneck) + " is its bottleneck";
    return new Health(
        Condition.BEHIND,
        "The job is behind%s: %s.".formatted(where, how),
        bottleneck,
        catchUpSeconds);
  }
}

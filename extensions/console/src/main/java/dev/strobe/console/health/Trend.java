package dev.strobe.console.health;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.LongSummaryStatistics;
import org.jspecify.annotations.Nullable;

/** Tells whether a figure has been rising or falling over the last minute, despite its noise. */
final class Trend {
  private static final long WINDOW_MILLIS = 60_000;
  private static final long LEAST_MILLIS = 15_000;

  /** A source may skip a report now and then. */
  private static final long LONGEST_GAP_MILLIS = 10_000;

  private record Point(long at, long value) {}

  private final Deque<Point> points = new ArrayDeque<>();

  void add(long at, @Nullable Long value) {
    if (value != null) {
      points.add(new Point(at, value));
    } else if (!points.isEmpty() && at - points.getLast().at() > LONGEST_GAP_MILLIS) {
      clear();
    }
    points.removeIf(point -> at - point.at() > WINDOW_MILLIS);
  }

  void clear() {
    points.clear();
  }

  boolean isKnown() {
    return points.size() >= 3 && points.getLast().at() - points.getFirst().at() >= LEAST_MILLIS;
  }

  long latest() {
    return points.getLast().value();
  }

  long least() {
    return range(List.copyOf(points)).getMin();
  }

  /** The change per second, or 0 if the window's first and last thirds overlap in their values. */
  double perSecond() {
    List<Point> all = List.copyOf(points);
    List<Point> first = all.subList(0, all.size() / 3);
    List<Point> last = all.subList(all.size() - first.size(), all.size());
    LongSummaryStatistics before = range(first);
    LongSummaryStatistics after = range(last);
    if (after.getMin() <= before.getMax() && before.getMin() <= after.getMax()) {
      return 0;
    }
    return 1000 * (after.getAverage() - before.getAverage()) / (middle(last) - middle(first));
  }

  private static LongSummaryStatistics range(List<Point> some) {
    return some.stream().mapToLong(Point::value).summaryStatistics();
  }

  private static double middle(List<Point> some) {
    return some.stream().mapToLong(Point::at).average().orElseThrow();
  }
}

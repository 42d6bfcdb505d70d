package dev.strobe.validation.simulation;

import static dev.strobe.validation.simulation.Segment.GAP_MILLIS;
import static dev.strobe.validation.simulation.Segment.PERIOD_MILLIS;
import static dev.strobe.validation.simulation.Segment.WINDOW_MILLIS;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;

/** Works out a job's output with plain loops, and compares that with what was delivered. */
final class Checker {
  /** A wrong aggregate shows as one line that is lost and one that is extra. */
  record Verdict(List<String> lost, List<String> extra) {
    boolean isExactlyOnce() {
      return lost.isEmpty() && extra.isEmpty();
    }
  }

  private record Pane(int key, long last) {}

  private Checker() {}

  static Verdict compare(List<String> expected, Collection<String> delivered) {
    List<String> extra = new ArrayList<>(delivered);
    List<String> lost = new ArrayList<>();
    for (String line : expected) {
      if (!extra.remove(line)) {
        lost.add(line);
      }
    }
    return new Verdict(lost, extra);
  }

  static List<String> expected(List<Item> input, List<Segment> segments) {
    List<String> lines = new ArrayList<>();
    input.forEach(item -> lines.add(item.describe("record")));
    byKey(input)
        .forEach((key, items) -> lines.add(new Item(key, items.size(), 0).describe("count")));
    List<Item> results = input;
    for (Segment segment : segments) {
      results = resultOf(segment, results);
    }
    results.forEach(item -> lines.add(item.describe("result")));
    return lines;
  }

  static List<Item> resultOf(Segment segment, List<Item> input) {
    return switch (segment) {
      case FIXED_SUM, GROUP_AND_SUM, EARLY_PANES, EVENT_TIMERS, RANDOM_PARTS ->
          sums(input, WINDOW_MILLIS, Item::value);
      case SLIDING_SUM -> sums(input, PERIOD_MILLIS, Item::value);
      case JOIN ->
          sums(input, WINDOW_MILLIS, item -> item.value() % 2 == 0 ? item.value() : -item.value());
      case SESSION_SUM -> sessionSums(input);
      case SIDE_INPUT -> withWindowTotals(input);
      case PROCESSING_TIMERS, STABLE_INPUT, REDISTRIBUTE, STABLE_SHUFFLE -> input;
    };
  }

  private static List<Item> sums(List<Item> input, long period, ToLongFunction<Item> value) {
    Map<Pane, Long> sums = new HashMap<>();
    for (Item item : input) {
      long latestStart = item.time() - item.time() % period;
      for (long start = latestStart; start + WINDOW_MILLIS > item.time(); start -= period) {
        sums.merge(
            new Pane(item.key(), start + WINDOW_MILLIS - 1), value.applyAsLong(item), Long::sum);
      }
    }
    List<Item> results = new ArrayList<>();
    sums.forEach((pane, sum) -> results.add(new Item(pane.key(), sum, pane.last())));
    return results;
  }

  private static List<Item> sessionSums(List<Item> input) {
    List<Item> results = new ArrayList<>();
    for (List<Item> items : byKey(input).values()) {
      items.sort(Comparator.comparingLong(Item::time));
      long sum = 0;
      for (int i = 0; i < items.size(); i++) {
        sum += items.get(i).value();
        long end = items.get(i).time() + GAP_MILLIS;
        if (i + 1 == items.size() || items.get(i + 1).time() >= end) {
          results.add(new Item(items.get(i).key(), sum, end - 1));
          sum = 0;
        }
      }
    }
    return results;
  }

  private static List<Item> withWindowTotals(List<Item> input) {
    Map<Long, Long> totals = new HashMap<>();
    input.forEach(item -> totals.merge(item.time() / WINDOW_MILLIS, item.value(), Long::sum));
    return input.stream()
        .map(
            item ->
                new Item(
                    item.key(),
                    item.value() + totals.get(item.time() / WINDOW_MILLIS),
                    item.time()))
        .toList();
  }

  private static Map<Integer, List<Item>> byKey(List<Item> items) {
    return items.stream()
        .collect(Collectors.groupingBy(Item::key, Collectors.toCollection(ArrayList::new)));
  }
}

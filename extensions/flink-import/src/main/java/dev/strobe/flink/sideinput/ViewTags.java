package dev.strobe.flink.sideinput;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.stream.Stream;

/**
 * Pairs the tags of a savepoint's views with those of the new job. A tag is a line of Beam's source
 * and the next number of a generator with a fixed seed. Both change with the code, but the numbers
 * still tell in which order the program made its views.
 */
final class ViewTags {
  /** More tags than any program makes. */
  private static final int MAX_TAGS = 1_000_000;

  private ViewTags() {}

  /**
   * Pairs all of the shorter list, or returns empty if it cannot tell how. Flink declares a view's
   * state only on first use, so the lists may differ in length though the code is the same.
   *
   * @param fits whether a saved view's contents are of a new view's type
   * @return the new tags, by the saved ones
   */
  static Optional<Map<String, String>> pair(
      Set<String> saved, Set<String> current, BiPredicate<String, String> fits) {
    Comparator<String> order = orderOf(Stream.concat(saved.stream(), current.stream()).toList());
    List<String> from = saved.stream().sorted(order).toList();
    List<String> to = current.stream().sorted(order).toList();
    if (from.size() == to.size()) {
      return earliest(from, to, (one, other) -> true);
    }
    Optional<Map<String, String>> first = earliest(from, to, fits);
    // If the earliest pairing is also the latest, it is the only one.
    return first.equals(earliest(reversed(from), reversed(to), fits))
        ? first
        : earliest(
            from,
            to,
            (one, other) -> numberOf(one).equals(numberOf(other)) && fits.test(one, other));
  }

  /** Gives each tag of the shorter list the next one of the longer that fits. */
  private static Optional<Map<String, String>> earliest(
      List<String> from, List<String> to, BiPredicate<String, String> fits) {
    Map<String, String> pairs = new HashMap<>();
    int saved = 0;
    int current = 0;
    while (saved < from.size() && current < to.size()) {
      if (fits.test(from.get(saved), to.get(current))) {
        pairs.put(from.get(saved++), to.get(current++));
      } else if (from.size() > to.size()) {
        saved++;
      } else {
        current++;
      }
    }
    return Optional.of(pairs).filter(found -> found.size() == Math.min(from.size(), to.size()));
  }

  /** A tag that a static initializer has made ends with a counter. */
  static Comparator<String> orderOf(List<String> tags) {
    Set<Long> wanted = new HashSet<>();
    tags.stream()
        .map(ViewTags::numberOf)
        .filter(number -> number.matches("[0-9a-f]{8,16}"))
        .forEach(number -> wanted.add(Long.parseUnsignedLong(number, 16)));
    Map<String, Integer> places = new HashMap<>();
    Random numbers = new Random(0);
    for (int place = 0; place < MAX_TAGS && !wanted.isEmpty(); place++) {
      long number = numbers.nextLong();
      if (wanted.remove(number)) {
        places.put(Long.toHexString(number), place);
      }
    }
    return Comparator.comparingInt((String tag) -> places.getOrDefault(numberOf(tag), -1))
        .thenComparingInt(String::length)
        .thenComparing(Comparator.naturalOrder());
  }

  private static String numberOf(String tag) {
    return tag.substring(tag.lastIndexOf('#') + 1);
  }

  private static List<String> reversed(List<String> tags) {
    List<String> copy = new ArrayList<>(tags);
    Collections.reverse(copy);
    return copy;
  }
}

package dev.strobe.runner.repair;

import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** What an erasure has found of its key, counted by place and kind. */
public final class Findings {
  /** What becomes of something that was found. */
  public enum Fate {
    ERASED,
    /** It stays, but would be erased along with whatever contains the key. */
    OPTIONAL,
    /** It stays, since it cannot be told apart from other keys' data. */
    LEFT
  }

  /** The examples are keys or ids, and so users' data. */
  public record Finding(Fate fate, String place, String what, long count, Set<String> examples) {}

  private static final int MOST_EXAMPLES = 5;

  private final Map<List<Object>, Finding> all = new LinkedHashMap<>();

  void add(Fate fate, String place, String what, long count, String... examples) {
    if (count > 0) {
      all.merge(
          List.of(fate, place, what),
          new Finding(fate, place, what, count, new LinkedHashSet<>(List.of(examples))),
          (old, more) -> {
            if (old.examples().size() < MOST_EXAMPLES) {
              old.examples().addAll(more.examples());
            }
            return new Finding(fate, place, what, old.count() + more.count(), old.examples());
          });
    }
  }

  List<Finding> list() {
    return all.values().stream().sorted(Comparator.comparing(Finding::fate)).toList();
  }
}

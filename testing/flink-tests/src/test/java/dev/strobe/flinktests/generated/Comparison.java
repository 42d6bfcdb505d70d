package dev.strobe.flinktests.generated;

import static java.util.stream.Collectors.groupingBy;

import dev.strobe.flinktests.Results;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** How much of a result the model determines. A result's name starts with its comparison. */
enum Comparison {
  /** Value, window, timestamp and pane. */
  EXACT,
  /** Value, window and timestamp. */
  TIMED,
  /** Value and window. */
  WINDOWED,
  /** For each key and window: all panes together, the on-time pane, and the panes' numbering. */
  DISCARDING,
  /** As {@link #DISCARDING}, with the last pane in place of all together. */
  ACCUMULATING,
  /** For each key: all panes together, and the windows of the on-time panes. */
  DISCARDING_SESSIONS,
  /** The on-time panes. */
  ACCUMULATING_SESSIONS;

  static final String ONLY_PANE = "ON_TIME 0 0 first last";

  /** A line that {@link Results} has recorded. */
  private record Line(String name, String value, String window, String timestamp, String pane) {
    static Line parse(String text) {
      String[] fields = text.split("\\|", -1);
      return new Line(fields[0], fields[1], fields[2], fields[3], fields[4]);
    }

    String key() {
      return value.substring(0, value.indexOf('='));
    }

    String contents() {
      return value.substring(value.indexOf('=') + 1);
    }

    int index() {
      return Integer.parseInt(pane.split(" ", -1)[1]);
    }

    boolean onTime() {
      return pane.startsWith("ON_TIME");
    }

    /**
     * If one watermark both ends a window and expires it, Flink fires it for each, the second time
     * as a new and empty window.
     */
    boolean mayBeFlinksExtraPane() {
      return pane.equals(ONLY_PANE) && (contents().equals("[]") || contents().equals("0"));
    }

    String timed() {
      return String.join("|", name, value, window, timestamp);
    }

    String windowed() {
      return String.join("|", name, value, window);
    }
  }

  static List<String> reduce(List<String> output) {
    List<String> reduced = new ArrayList<>();
    Map<String, List<Line>> byName = new TreeMap<>();
    for (String text : output) {
      if (text.startsWith("file|")) {
        // A line may be in any shard of its window.
        reduced.add(text.replaceFirst("-\\d+-of-", "-of-"));
      } else {
        Line line = Line.parse(text);
        byName.computeIfAbsent(line.name(), name -> new ArrayList<>()).add(line);
      }
    }
    byName.forEach(
        (name, lines) -> valueOf(name.split(" ", -1)[0]).apply(lines).forEach(reduced::add));
    return reduced;
  }

  private Stream<String> apply(List<Line> lines) {
    Stream<Line> onTime = lines.stream().filter(Line::onTime);
    return switch (this) {
      case EXACT -> lines.stream().map(line -> line.timed() + "|" + line.pane());
      case TIMED -> lines.stream().map(Line::timed);
      case WINDOWED -> lines.stream().map(Line::windowed);
      case DISCARDING, ACCUMULATING ->
          summaries(lines, line -> line.key() + "|" + line.window(), this::ofWindow);
      case DISCARDING_SESSIONS ->
          Stream.concat(
              summaries(lines, Line::key, Comparison::together),
              onTime.map(line -> String.join("|", line.name(), line.key(), line.window())));
      case ACCUMULATING_SESSIONS -> onTime.map(Line::windowed);
    };
  }

  private static Stream<String> summaries(
      List<Line> lines, Function<Line, String> group, Function<List<Line>, String> summary) {
    return lines.stream().collect(groupingBy(group)).entrySet().stream()
        .map(e -> String.join("|", lines.get(0).name(), e.getKey(), summary.apply(e.getValue())));
  }

  private String ofWindow(List<Line> lines) {
    List<Line> panes = new ArrayList<>(lines);
    if (panes.size() > 1) {
      panes.stream().filter(Line::mayBeFlinksExtraPane).findAny().ifPresent(panes::remove);
    }
    panes.sort(Comparator.comparingInt(Line::index));
    String summary = "all " + upTo(panes, panes.size() - 1);
    for (int i = 0; i < panes.size(); i++) {
      Line pane = panes.get(i);
      if (pane.index() != i || pane.pane().contains("first") != (i == 0)) {
        return summary + ", but pane " + i + " is " + pane.pane();
      }
      // Only a trigger that waits for the watermark is sure to have an on-time pane.
      if (pane.onTime() && pane.name().contains(Triggered.ON_TIME)) {
        summary += ", on time " + upTo(panes, i);
      }
    }
    return summary;
  }

  private String upTo(List<Line> panes, int last) {
    return together(panes.subList(this == ACCUMULATING ? last : 0, last + 1));
  }

  /** Panes hold either lists or sums. */
  private static String together(List<Line> panes) {
    LongStream numbers =
        panes.stream()
            .flatMap(pane -> Arrays.stream(pane.contents().split("[\\[\\], ]+", -1)))
            .filter(text -> !text.isEmpty())
            .mapToLong(Long::parseLong);
    return panes.get(0).contents().startsWith("[")
        ? Arrays.toString(numbers.sorted().toArray())
        : Long.toString(numbers.sum());
  }
}

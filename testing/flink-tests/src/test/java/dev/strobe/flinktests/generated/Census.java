package dev.strobe.flinktests.generated;

import static java.util.Map.entry;

import dev.strobe.flink.format.SavedKeyGroup;
import dev.strobe.flink.format.SavedOperator;
import dev.strobe.flink.format.Savepoint;
import dev.strobe.flink.format.Savepoints;
import dev.strobe.flink.format.StateInfo;
import dev.strobe.flinktests.StoppedJob;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/** The kinds of state that savepoints held, so that a test can show that it moved each. */
final class Census {
  /** Each kind, and a pattern for the name that Flink's runner stores it under. */
  private static final Map<String, String> KINDS =
      Map.ofEntries(
          entry("value state", "value"),
          entry("bag state", "bag"),
          entry("map state", "map"),
          entry("set state", "set"),
          entry("combining state", "combining"),
          entry("ordered list state", "ordered"),
          entry("timers", "pending-timers"),
          entry("open batches", "batch"),
          entry("grouped values or accumulators", "buf"),
          entry("merged sessions", "tree"),
          entry("counts of triggers", "count"),
          entry("delays of triggers", "delayed"),
          entry("finished triggers", "closed"),
          entry("pane indexes", "pane(Info)?"),
          entry("watermark holds", "watermark-holds"),
          entry("side inputs", "side-input-data-.*"),
          entry("elements that wait for a side input", "pushed-back-elements"),
          entry("elements that wait for stable input", "stable-input-buffer.*"),
          entry("output of finishBundle", "bundle-buffer-tag"),
          entry("restrictions", "restriction"),
          entry("source positions", "SourceReaderState"));

  private final Set<String> found = new TreeSet<>();

  void add(StoppedJob job) {
    try (Savepoint savepoint = Savepoints.open(job.savepoint().toString())) {
      for (SavedOperator operator : savepoint.operators()) {
        for (SavedKeyGroup group : operator.keyGroups()) {
          group.read(state -> true, entry -> found.add(entry.state().name()));
        }
        for (StateInfo state : operator.operatorStates()) {
          operator.readItems(state.name(), item -> found.add(state.name()));
        }
      }
    }
  }

  List<String> missing() {
    return KINDS.keySet().stream()
        .filter(kind -> found.stream().noneMatch(name -> name.matches(KINDS.get(kind))))
        .sorted()
        .toList();
  }
}

package dev.strobe.flinktests.generated;
import dev.strobe.flink.format.SavedKeyGroup;
import dev.strobe.flink.format.SavedOperator;
import dev.strobe.flink.format.Savepoint;
import dev.strobe.flink.format.Savepoints;
import dev.strobe.flink.format.StateInfo;
import dev.strobe.flinktests.StoppedJob;
import java.util.Set;
import java.util.TreeSet;

/** The kinds of state that savepoints held, so that a test can show that it moved each. */
final class Census {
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

  Set<String> found() {
    return found;
  }
}

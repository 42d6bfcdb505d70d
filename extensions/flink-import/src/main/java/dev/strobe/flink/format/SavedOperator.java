package dev.strobe.flink.format;

import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** The state of one Flink operator, from all of its subtasks. */
public interface SavedOperator {
  OperatorId id();

  /** Its uid, which only newer Flinks store. */
  Optional<String> uid();

  /** Whether all of its subtasks had finished. Such an operator has no state. */
  boolean hasFinished();

  /** The keyed states that any subtask has declared, even if they are empty. */
  List<StateInfo> keyedStates();

  List<SavedKeyGroup> keyGroups();

  /** The operator states that any subtask has declared, even if they are empty. */
  List<StateInfo> operatorStates();

  /** Reads each item of an operator state, in the order of the subtasks. */
  void readItems(String state, Consumer<ListItem> action);

  /** What a source's enumerator has stored. */
  Optional<byte[]> coordinatorState();
}

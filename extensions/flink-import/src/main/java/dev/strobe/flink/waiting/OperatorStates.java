package dev.strobe.flink.waiting;

import dev.strobe.flink.format.SavedOperator;
import dev.strobe.flink.format.StateInfo;
import java.util.Optional;

/** Looks into an operator's state that has no key. */
public final class OperatorStates {
  private OperatorStates() {}

  /** The state of this name, if it has any item. */
  public static Optional<StateInfo> filled(SavedOperator operator, String name) {
    return operator.operatorStates().stream()
        .filter(state -> state.name().equals(name))
        .findAny()
        .filter(
            state -> {
              boolean[] found = {false};
              operator.readItems(name, item -> found[0] = true);
              return found[0];
            });
  }

  /** Flink's runner declares a side input's state as soon as an element asks for it. */
  public static boolean hasSideInputs(SavedOperator operator) {
    return operator.operatorStates().stream()
        .anyMatch(each -> each.name().startsWith("side-input"));
  }
}

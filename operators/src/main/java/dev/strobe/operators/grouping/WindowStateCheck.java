package dev.strobe.operators.grouping;

import static dev.strobe.execution.operator.Timestamps.NEVER;

import java.util.HashSet;
import java.util.Set;
import org.apache.beam.repackaged.strobe.runners.core.triggers.AfterDelayFromFirstElementStateMachine;
import org.apache.beam.repackaged.strobe.runners.core.triggers.AfterPaneStateMachine;
import org.apache.beam.repackaged.strobe.runners.core.triggers.ExecutableTriggerStateMachine;
import org.apache.beam.repackaged.strobe.runners.core.triggers.TriggerStateMachines;
import org.apache.beam.sdk.util.construction.TriggerTranslation;
import org.apache.beam.sdk.values.WindowingStrategy;
import org.apache.beam.sdk.values.WindowingStrategy.AccumulationMode;
import org.jspecify.annotations.Nullable;

/**
 * Finds state that a grouping's trigger or accumulation mode cannot have made. Beam's state names
 * neither, and would mean something else under another.
 */
final class WindowStateCheck {
  private final Set<Integer> counting = new HashSet<>();
  private final Set<Integer> delaying = new HashSet<>();
  private final boolean canClose;
  private final boolean firesOnce;
  private final boolean accumulates;
  private final boolean merges;

  WindowStateCheck(WindowingStrategy<?, ?> windowing, AccumulationMode mode, boolean firesOnce) {
    this.canClose = SimpleTrigger.of(windowing) == null;
    this.firesOnce = firesOnce;
    this.accumulates = mode == AccumulationMode.ACCUMULATING_FIRED_PANES;
    this.merges = windowing.needsMerge();
    index(
        ExecutableTriggerStateMachine.create(
            TriggerStateMachines.stateMachineForTrigger(
                TriggerTranslation.toProto(windowing.getTrigger()))));
  }

  private void index(ExecutableTriggerStateMachine trigger) {
    if (trigger.getSpec() instanceof AfterPaneStateMachine) {
      counting.add(trigger.getTriggerIndex());
    } else if (trigger.getSpec() instanceof AfterDelayFromFirstElementStateMachine) {
      delaying.add(trigger.getTriggerIndex());
    }
    trigger.subTriggers().forEach(this::index);
  }

  /** Names the setting that must have been different, or returns null. */
  @Nullable String changedSettingOf(WindowState state) {
    if ((state.closed && !canClose) || (state.lastFired != null && firesOnce)) {
      return "trigger";
    }
    for (WindowState.Value value : state.values) {
      Set<Integer> users = value.tag().equals(WindowState.COUNT) ? counting : delaying;
      if (value.trigger() != WindowState.NO_TRIGGER && !users.contains(value.trigger())) {
        return "trigger";
      }
    }
    // A merge can leave a hold, or take away the last pane's info, without adding an element.
    boolean hasUnfired =
        !merges && state.buffer != null && (state.lastFired == null || state.hold != NEVER);
    return (accumulates ? hasUnfired && state.count == 0 : state.count > 0)
        ? "accumulation mode"
        : null;
  }
}

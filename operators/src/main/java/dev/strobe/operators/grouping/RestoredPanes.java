package dev.strobe.operators.grouping;

import static dev.strobe.execution.operator.Timestamps.NEVER;

import dev.strobe.operators.element.ByteSink;
import dev.strobe.operators.element.KeyHasher;
import dev.strobe.operators.state.RowWriter;
import dev.strobe.operators.state.StateRow;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.beam.sdk.transforms.windowing.BoundedWindow;
import org.apache.beam.sdk.values.WindowingStrategy;
import org.apache.beam.sdk.values.WindowingStrategy.AccumulationMode;
import org.jspecify.annotations.Nullable;

/** Builds one key's rows for a {@link PaneOperator}. */
final class RestoredPanes<C> implements GroupingRows {
  /** A pane of this size moves its values to the store without waiting for the rest of its row. */
  private static final int LARGE_PANE_BYTES = 4096;

  private final StateRow.Id key;
  private final PaneRules<C, ?> rules;
  private final WindowingStrategy<?, ?> windowing;
  private final RowWriter writer;
  private final Map<BoundedWindow, Pane<C>> merging = new LinkedHashMap<>();

  RestoredPanes(
      StateRow.Id key, PaneRules<C, ?> rules, WindowingStrategy<?, ?> windowing, RowWriter writer) {
    this.key = key;
    this.rules = rules;
    this.windowing = windowing;
    this.writer = writer;
  }

  @Override
  public void add(WindowState state, @Nullable BoundedWindow owner, boolean isOpen) {
    if (!windowing.needsMerge()) {
      Pane<C> pane = new Pane<>(state.window);
      restoreTrigger(state, pane);
      restoreContents(state, pane);
      write(new StateRow.Id(key.key(), key.hash(), state.window), List.of(pane));
      return;
    }
    if (isOpen) {
      restoreTrigger(state, merging.computeIfAbsent(state.window, Pane::new));
    }
    if (owner != null) {
      Pane<C> pane = merging.computeIfAbsent(owner, Pane::new);
      restoreContents(state, pane);
      if (pane.heapBytes() > LARGE_PANE_BYTES) {
        pane.write(new ByteSink(), rules.reduction);
      }
    }
  }

  private void restoreTrigger(WindowState state, Pane<C> pane) {
    pane.lastFired = state.lastFired;
    pane.deadline = state.deadline;
    pane.count = Math.max(pane.count, state.triggerCount);
  }

  private void restoreContents(WindowState state, Pane<C> pane) {
    if (state.buffer != null) {
      pane.restore(
          rules.reduction.restore(state.buffer, KeyHasher.keyGroupOf(key.hash())), rules.reduction);
    }
    pane.timestamp = rules.combine(pane.timestamp, state.hold);
    // Only a trigger that counts needs more than whether there are new elements.
    if (hasNewElements(state)) {
      pane.count = Math.max(pane.count, 1);
    }
  }

  private boolean hasNewElements(WindowState state) {
    if (windowing.getMode() == AccumulationMode.ACCUMULATING_FIRED_PANES) {
      return state.count > 0;
    }
    // A runner may store nothing for an accumulator that is null.
    return state.buffer != null || (state.hold != NEVER && !windowing.needsMerge());
  }

  @Override
  public void finish() {
    write(key, merging.values());
  }

  private void write(StateRow.Id id, Collection<Pane<C>> panes) {
    PaneRow<C> row = new PaneRow<>(id, rules);
    row.panes.addAll(panes);
    writer.write(row);
  }
}

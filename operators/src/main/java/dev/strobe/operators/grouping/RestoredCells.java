package dev.strobe.operators.grouping;

import static dev.strobe.execution.operator.Timestamps.NEVER;

import dev.strobe.operators.cells.CellRow;
import dev.strobe.operators.cells.RowTimer;
import dev.strobe.operators.cells.SystemCells;
import dev.strobe.operators.element.ElementType;
import dev.strobe.operators.state.Bag;
import dev.strobe.operators.state.Overflow;
import dev.strobe.operators.state.RowWriter;
import dev.strobe.operators.state.StateRow;
import org.apache.beam.repackaged.strobe.runners.core.StateNamespaces;
import org.apache.beam.repackaged.strobe.runners.core.TimerInternals;
import org.apache.beam.sdk.state.TimeDomain;
import org.apache.beam.sdk.transforms.windowing.BoundedWindow;
import org.apache.beam.sdk.values.CausedByDrain;
import org.joda.time.Instant;
import org.jspecify.annotations.Nullable;

/** Builds one key's rows for a {@link ReferenceGrouping}, which keeps Beam's state as it is. */
final class RestoredCells implements GroupingRows {
  private final StateRow.Id key;
  private final ElementType<?> type;
  private final boolean combines;
  private final byte @Nullable [] mergingWindows;
  private final Overflow overflow;
  private final RowWriter writer;

  RestoredCells(
      StateRow.Id key,
      GroupingSpec<?, ?> spec,
      byte @Nullable [] mergingWindows,
      Overflow overflow,
      RowWriter writer) {
    this.key = key;
    this.type = spec.records();
    this.combines = spec.reducer() instanceof Reducer.Fold;
    this.mergingWindows = mergingWindows;
    this.overflow = overflow;
    this.writer = writer;
  }

  @Override
  public void add(WindowState state, @Nullable BoundedWindow owner, boolean isOpen) {
    CellRow row = new CellRow(new StateRow.Id(key.key(), key.hash(), state.window), overflow);
    if (state.buffer != null && combines) {
      SystemCells.addValue(row, WindowState.BUFFER, SystemCells.WINDOW, state.buffer.only());
    } else if (state.buffer != null) {
      Bag bag = SystemCells.bag(row, WindowState.BUFFER);
      state.buffer.forEach(value -> bag.add(value, 0, value.length));
    }
    for (WindowState.Value value : state.values) {
      SystemCells.addValue(row, value.tag(), value.trigger(), value.encoded());
    }
    if (state.hold != NEVER) {
      SystemCells.addHold(row, WindowState.HOLD, state.hold);
    }
    if (state.holdsUntilExpiry) {
      SystemCells.addHold(
          row, WindowState.EXPIRY_HOLD, expiryOf(owner == null ? state.window : owner));
    }
    restoreTimers(state, row);
    writer.write(row);
  }

  /** The timer for the window's expiry is set anew, as the allowed lateness may have changed. */
  private void restoreTimers(WindowState state, CellRow row) {
    long end = state.window.maxTimestamp().getMillis();
    for (WindowState.Timer timer : state.timers) {
      if (timer.domain() != TimeDomain.EVENT_TIME || timer.time() == end) {
        setTimer(row, state.window, timer.domain(), timer.time());
      }
    }
    if (state.hasEventTimer()) {
      setTimer(row, state.window, TimeDomain.EVENT_TIME, expiryOf(state.window));
    }
  }

  /** The timer gets the id that this Beam would give it, by which its trigger deletes it. */
  private void setTimer(CellRow row, BoundedWindow window, TimeDomain domain, long time) {
    Instant at = Instant.ofEpochMilli(time);
    TimerInternals.TimerData timer =
        TimerInternals.TimerData.of(
            StateNamespaces.window(type.windowCoder(), window),
            at,
            at,
            domain,
            CausedByDrain.NORMAL);
    row.setTimer(
        new RowTimer.Name(domain, timer.getTimerFamilyId(), timer.getTimerId()), time, NEVER);
  }

  private long expiryOf(BoundedWindow window) {
    return type.expiryOf(window.maxTimestamp().getMillis());
  }

  @Override
  public void finish() {
    if (mergingWindows != null) {
      CellRow row = new CellRow(key, overflow);
      SystemCells.addValueOfKey(row, WindowState.MERGING_WINDOWS, mergingWindows);
      writer.write(row);
    }
  }
}

package dev.strobe.operators.grouping;

import static dev.strobe.execution.operator.Timestamps.NEVER;

import dev.strobe.operators.state.RowWriter;
import dev.strobe.operators.state.StateRow;
import java.util.function.Supplier;
import org.apache.beam.sdk.transforms.windowing.BoundedWindow;
import org.apache.beam.sdk.transforms.windowing.IntervalWindow;
import org.jspecify.annotations.Nullable;

/** Builds one key's row for a {@link SlidingOperator}. Each window becomes a slice of its own. */
final class RestoredSlices<AccumT> implements GroupingRows {
  private final PaneRules<AccumT, ?> rules;
  private final Supplier<byte[]> emptyAccumulator;
  private final RowWriter writer;
  private final SliceRow<AccumT> row;

  RestoredSlices(
      StateRow.Id key,
      PaneRules<AccumT, ?> rules,
      Supplier<byte[]> emptyAccumulator,
      RowWriter writer) {
    this.rules = rules;
    this.emptyAccumulator = emptyAccumulator;
    this.writer = writer;
    this.row = new SliceRow<>(key, rules.reduction);
  }

  @Override
  public void add(WindowState state, @Nullable BoundedWindow owner, boolean isOpen) {
    // A runner may store nothing for an accumulator that is null.
    byte[] accumulator = state.buffer == null ? emptyAccumulator.get() : state.buffer.only();
    row.restore(
        (IntervalWindow) state.window, accumulator, rules.usesEndOfWindow() ? NEVER : state.hold);
  }

  @Override
  public void finish() {
    writer.write(row);
  }
}

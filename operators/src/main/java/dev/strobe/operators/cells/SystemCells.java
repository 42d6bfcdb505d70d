package dev.strobe.operators.cells;

import dev.strobe.operators.state.Bag;
import org.apache.beam.repackaged.strobe.runners.core.StateNamespaces;

/** Fills a new row with the cells in which {@link RowStateInternals} looks for Beam's own state. */
public final class SystemCells {
  /** The scope of state that belongs to a window. Other scopes are the indexes of triggers. */
  public static final int WINDOW = Cell.WINDOW_SCOPE;

  private SystemCells() {}

  public static void addValue(CellRow row, String tag, int scope, byte[] encoded) {
    row.add(new Cell.Value(tag, scope, encoded));
  }

  /** Adds a value of the global namespace to the row that has no window. */
  public static void addValueOfKey(CellRow row, String tag, byte[] encoded) {
    addValue(row, StateNamespaces.global().stringKey() + tag, WINDOW, encoded);
  }

  public static void addHold(CellRow row, String tag, long timestamp) {
    row.add(new Cell.Hold(tag, WINDOW, timestamp));
  }

  public static Bag bag(CellRow row, String tag) {
    return row.bag(tag, WINDOW);
  }
}

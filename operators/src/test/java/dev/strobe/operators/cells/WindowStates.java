package dev.strobe.operators.cells;

import dev.strobe.operators.element.Codec;
import dev.strobe.operators.grouping.WindowState;
import java.util.List;
import org.apache.beam.sdk.transforms.windowing.BoundedWindow;

/** Reads what Beam's {@code ReduceFnRunner} has left in a row, as another runner would save it. */
public final class WindowStates {
  private static final int MAX_TRIGGERS = 6;
  private static final List<String> TAGS =
      List.of(
          WindowState.BUFFER,
          WindowState.PANE_INFO,
          WindowState.FINISHED_TRIGGERS,
          WindowState.COUNT,
          WindowState.DEADLINE,
          WindowState.HOLD,
          WindowState.EXPIRY_HOLD);

  private WindowStates() {}

  public static byte[] mergingWindowsOf(CellRow row) {
    return ((Cell.Value) row.find("/" + WindowState.MERGING_WINDOWS, Cell.WINDOW_SCOPE)).encoded();
  }

  public static WindowState of(CellRow row, BoundedWindow window) {
    WindowState state = new WindowState(window);
    RawCells.timersOf(row).forEach(timer -> state.addTimer(timer.name().domain(), timer.time()));
    for (String tag : TAGS) {
      for (int scope = Cell.WINDOW_SCOPE; scope < MAX_TRIGGERS; scope++) {
        Cell cell = row.find(tag, scope);
        if (cell instanceof Cell.Hold hold) {
          state.setHold(tag, hold.timestamp);
        } else if (cell instanceof Cell.Values values) {
          state.setBuffer(values.bag.values(Codec.undecoded())::forEach);
        } else if (cell instanceof Cell.Value value && tag.equals(WindowState.BUFFER)) {
          state.setBuffer(action -> action.accept(value.encoded()));
        } else if (cell instanceof Cell.Value value) {
          state.setValue(tag, scope, value.encoded());
        }
      }
    }
    return state;
  }
}

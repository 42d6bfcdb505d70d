package dev.strobe.operators.pardo;

import dev.strobe.operators.cells.CellRow;
import dev.strobe.operators.poison.Call;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What differs between the careful calls of a DoFn with state and of one without. */
interface Callee<InputT> {
  /** Makes the call, and remembers how to take back its changes to state and timers. */
  void invoke(Call<InputT> call);

  /** Keeps the changes of all calls since the last decision. */
  default void keep() {}

  /** Takes back the changes of all calls since the last decision. */
  default void rollBack() {}

  /** Learns that the DoFn's instance has been replaced. */
  default void renewed() {}

  default void suspend(Call<InputT> call, boolean suspended) {}

  /** Shows the call's state row, or null, to the reader. */
  default void readRow(Call<InputT> call, Consumer<@Nullable CellRow> reader) {
    reader.accept(null);
  }

  /** Does what must happen although the call has become a dead letter. */
  default void skip(Call<InputT> call) {}
}

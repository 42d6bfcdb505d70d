package dev.strobe.operators.pardo;

import dev.strobe.operators.cells.CellRow;
import dev.strobe.operators.cells.RowSnapshot;
import dev.strobe.operators.poison.Call;
import dev.strobe.operators.poison.FailedCall;
import dev.strobe.operators.state.StateRow;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Makes careful calls on state rows, with a snapshot of the row before each. */
final class JournaledRows<InputT> implements Callee<InputT> {
  private record Entry(StateRow.Id row, RowSnapshot before) {}

  private final KeyedRows<?> keyed;
  private final BiConsumer<Call<InputT>, CellRow> doFn;
  private final Runnable whenRenewed;
  private final List<Entry> journal = new ArrayList<>();

  JournaledRows(KeyedRows<?> keyed, BiConsumer<Call<InputT>, CellRow> doFn, Runnable whenRenewed) {
    this.keyed = keyed;
    this.doFn = doFn;
    this.whenRenewed = whenRenewed;
  }

  @Override
  public void invoke(Call<InputT> call) {
    CellRow row = keyed.select(call.row());
    journal.add(new Entry(call.row(), row.snapshot()));
    doFn.accept(call, row);
    if (call.kind() == FailedCall.Kind.WINDOW_EXPIRATION) {
      keyed.drop(row);
    } else {
      // A value that its coder rejects must fail this call, and not the commit.
      row.freezeValues();
      keyed.release(row);
    }
  }

  @Override
  public void keep() {
    for (int i = 0; i < journal.size(); i++) {
      journal.get(i).before().forget();
    }
    journal.clear();
  }

  @Override
  public void rollBack() {
    keyed.access().done();
    for (int i = journal.size() - 1; i >= 0; i--) {
      keyed.select(journal.get(i).row()).restore(journal.get(i).before());
      keyed.access().done();
    }
    journal.clear();
  }

  @Override
  public void renewed() {
    whenRenewed.run();
  }

  @Override
  public void suspend(Call<InputT> call, boolean suspended) {
    keyed.select(call.row()).setSuspended(suspended);
    keyed.access().done();
  }

  @Override
  public void readRow(Call<InputT> call, Consumer<@Nullable CellRow> reader) {
    reader.accept(keyed.select(call.row()));
    keyed.access().done();
  }

  @Override
  public void skip(Call<InputT> call) {
    if (call.kind() == FailedCall.Kind.WINDOW_EXPIRATION) {
      keyed.drop(keyed.select(call.row()));
    }
  }
}

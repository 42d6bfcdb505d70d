package dev.strobe.operators.cells;

import dev.strobe.operators.state.Undo;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A state row as it was before a call. Taking one does not copy the row's collections, and it can
 * be restored even if the cache has dropped the row meanwhile. The cache must not shrink or save.
 */
public final class RowSnapshot {
  final Cell[] cells;
  final @Nullable TimerSet timers;
  final long expiry;
  final long expiryHold;
  final boolean awaitsExpiry;
  final List<Undo> undos;

  RowSnapshot(
      Cell[] cells, @Nullable TimerSet timers, long expiry, long expiryHold, boolean awaitsExpiry) {
    this.cells = cells;
    this.timers = timers;
    this.expiry = expiry;
    this.expiryHold = expiryHold;
    this.awaitsExpiry = awaitsExpiry;
    this.undos = new ArrayList<>(cells.length + 2);
  }

  /** Keeps the changes since the snapshot. */
  public void forget() {
    for (int i = 0; i < undos.size(); i++) {
      undos.get(i).forget();
    }
  }
}

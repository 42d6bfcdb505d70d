package dev.strobe.operators.cells;

import static dev.strobe.execution.operator.Timestamps.NEVER;

import dev.strobe.operators.element.ByteSink;
import dev.strobe.operators.element.ByteSource;
import dev.strobe.operators.state.Bag;
import dev.strobe.operators.state.Overflow;
import dev.strobe.operators.state.SortedEntries;
import dev.strobe.operators.state.StateRow;
import dev.strobe.operators.state.TimeKind;
import dev.strobe.operators.state.Undo;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.apache.beam.sdk.state.TimeDomain;
import org.jspecify.annotations.Nullable;

/**
 * The Beam state and timers of one key and window.
 *
 * <pre>
 * byte flags (1: has an expiry, 2: awaits it); if it has one: long expiry, long hold
 * timers (see {@link TimerSet})
 * to the end, cells: string state id, varint scope + 1, byte kind, contents (see {@link Cell})
 * </pre>
 */
public final class CellRow extends StateRow {
  private static final Cell[] NO_CELLS = new Cell[0];

  private final Overflow overflow;
  private Cell[] cells = NO_CELLS;
  private @Nullable TimerSet timers;
  private long expiry = NEVER;
  private long expiryHold = NEVER;
  private boolean awaitsExpiry;
  private boolean suspended;

  // Only the RowAccess that is using the row resets these two flags.
  boolean inUse;
  boolean modified;

  public CellRow(Id id, Overflow overflow) {
    super(id);
    this.overflow = overflow;
  }

  /**
   * Schedules the row to be woken when its window expires, if it has any state at that time.
   *
   * @param hold the row's watermark hold until that time
   * @param evenIfEmpty whether to wake the row even if it has no state
   */
  public void expireAt(long time, long hold, boolean evenIfEmpty) {
    modified |= expiry != time || expiryHold != hold || awaitsExpiry != evenIfEmpty;
    expiry = time;
    expiryHold = hold;
    awaitsExpiry = evenIfEmpty;
  }

  public long expiry() {
    return expiry;
  }

  /** Suspends or resumes the row's timers. Resume them before the cache shrinks or saves. */
  public void setSuspended(boolean suspend) {
    suspended = suspend;
    modified = true;
  }

  public void setTimer(RowTimer.Name name, long time, long outputTime) {
    if (timers == null) {
      timers = new TimerSet();
    }
    timers.set(name, time, outputTime);
    modified = true;
  }

  public void removeTimer(RowTimer.Name name) {
    if (timers != null && timers.remove(name)) {
      modified = true;
      if (timers.all().isEmpty()) {
        timers = null;
      }
    }
  }

  public void removeAllTimers() {
    modified |= timers != null;
    timers = null;
  }

  public @Nullable RowTimer timer(RowTimer.Name name) {
    return timers == null ? null : timers.get(name);
  }

  public @Nullable RowTimer firstTimer(TimeDomain domain) {
    return timers == null ? null : timers.first(domain);
  }

  /** The domain's timers, in the order in which they would fire. */
  public List<RowTimer> timersIn(TimeDomain domain) {
    return timers == null
        ? List.of()
        : timers.all().stream()
            .filter(timer -> timer.name().domain() == domain)
            .sorted(Comparator.comparingLong(RowTimer::time))
            .toList();
  }

  /** A sorted map for the operator's own use, which no user state can clash with. */
  public SortedEntries privateEntries(String id) {
    modified = true;
    return entries(id, Cell.PRIVATE_SCOPE);
  }

  SortedEntries entries(String id, int scope) {
    Cell cell = find(id, scope);
    if (cell == null) {
      cell = add(new Cell.Entries(id, scope, new SortedEntries(overflow, keyGroup())));
    }
    return ((Cell.Entries) cell).entries;
  }

  Bag bag(String id, int scope) {
    Cell cell = find(id, scope);
    if (cell == null) {
      cell = add(new Cell.Values(id, scope, new Bag(overflow, keyGroup())));
    }
    return ((Cell.Values) cell).bag;
  }

  public void clear() {
    for (Cell cell : cells) {
      cell.clear();
    }
    removeAllTimers();
    expireAt(NEVER, NEVER, false);
    modified = true;
  }

  /** Starts to record the row's changes, so that {@link #restore} can take them back. */
  public RowSnapshot snapshot() {
    RowSnapshot snapshot = new RowSnapshot(cells, timers, expiry, expiryHold, awaitsExpiry);
    for (Cell cell : cells) {
      snapshot.undos.add(cell.mark());
    }
    if (timers != null) {
      snapshot.undos.add(timers.mark());
    }
    snapshot.undos.add(overflow.mark());
    return snapshot;
  }

  /** Goes back to a snapshot of this key and window. Later snapshots must be restored first. */
  public void restore(RowSnapshot snapshot) {
    snapshot.undos.forEach(Undo::undo);
    cells = snapshot.cells;
    for (Cell cell : cells) {
      cell.bound = null;
    }
    timers = snapshot.timers;
    expireAt(snapshot.expiry, snapshot.expiryHold, snapshot.awaitsExpiry);
    modified = true;
  }

  /** Saves the values from later changes to their objects. It throws if a coder rejects one. */
  public void freezeValues() {
    for (Cell cell : cells) {
      if (cell instanceof Cell.Value value) {
        value.freeze();
      }
    }
  }

  /** Clears trigger state and timers. The window's state stays, as a merged window may use it. */
  void clearTrigger() {
    for (Cell cell : cells) {
      if (cell.scope != Cell.WINDOW_SCOPE) {
        cell.clear();
      }
    }
    removeAllTimers();
    modified = true;
  }

  @Nullable Cell find(String id, int scope) {
    for (Cell cell : cells) {
      if (cell.scope == scope && cell.id.equals(id)) {
        return cell;
      }
    }
    return null;
  }

  <C extends Cell> C add(C cell) {
    cells = Arrays.copyOf(cells, cells.length + 1);
    cells[cells.length - 1] = cell;
    return cell;
  }

  /** Removes the cell from the row. Its contents stay readable, and the caller must clear them. */
  void detach(Cell cell) {
    cells = Arrays.stream(cells).filter(other -> other != cell).toArray(Cell[]::new);
  }

  @Override
  protected long timeOf(TimeKind kind) {
    if (suspended && kind != TimeKind.HOLD) {
      return NEVER;
    }
    return switch (kind) {
      case EVENT_TIME ->
          Math.min(
              timeOfFirst(TimeDomain.EVENT_TIME), expiry == NEVER || isEmpty() ? NEVER : expiry);
      case PROCESSING_TIME -> timeOfFirst(TimeDomain.PROCESSING_TIME);
      case SYNCHRONIZED_TIME -> timeOfFirst(TimeDomain.SYNCHRONIZED_PROCESSING_TIME);
      case HOLD -> hold();
    };
  }

  @Override
  protected String describeHoldAt(long time) {
    return Stream.ofNullable(timers)
        .flatMap(set -> set.all().stream())
        .filter(timer -> timer.holdsAt(time))
        .findFirst()
        .map(RowTimer::describe)
        .orElse("an open window");
  }

  private long timeOfFirst(TimeDomain domain) {
    RowTimer first = firstTimer(domain);
    return first == null ? NEVER : Math.min(first.time(), NEVER - 1);
  }

  private long hold() {
    long hold = expiryHold == NEVER || isEmpty() ? NEVER : expiryHold;
    for (Cell cell : cells) {
      if (cell instanceof Cell.Hold held) {
        hold = Math.min(hold, held.timestamp);
      }
    }
    return timers == null ? hold : Math.min(hold, timers.hold());
  }

  @Override
  protected boolean isEmpty() {
    for (Cell cell : cells) {
      if (!cell.isEmpty()) {
        return false;
      }
    }
    return timers == null && !awaitsExpiry;
  }

  @Override
  protected long heapBytes() {
    long bytes = 48 + (timers == null ? 0 : timers.heapBytes());
    for (Cell cell : cells) {
      bytes += cell.heapBytes();
    }
    return bytes;
  }

  @Override
  protected void trim() {
    for (Cell cell : cells) {
      if (cell instanceof Cell.Entries sorted) {
        sorted.entries.trim();
      }
    }
  }

  @Override
  protected void write(ByteSink out) {
    out.write((expiry == NEVER ? 0 : 1) | (awaitsExpiry ? 2 : 0));
    if (expiry != NEVER) {
      out.writeLong(expiry);
      out.writeLong(expiryHold);
    }
    if (timers == null) {
      out.writeVarLong(0);
    } else {
      timers.write(out);
    }
    for (Cell cell : cells) {
      if (!cell.isEmpty()) {
        out.writeString(cell.id);
        out.writeVarLong(cell.scope + 1L);
        cell.writeContents(out);
      }
    }
  }

  @Override
  protected void read(ByteSource in) {
    int flags = in.readByte();
    awaitsExpiry = (flags & 2) != 0;
    if ((flags & 1) != 0) {
      expiry = in.readLong();
      expiryHold = in.readLong();
    }
    timers = TimerSet.read(in);
    while (in.hasMore()) {
      add(Cell.read(in.readString(), in.readVarInt() - 1, in, overflow, keyGroup()));
    }
  }
}

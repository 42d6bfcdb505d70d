package dev.strobe.operators.stored;

import static java.util.Objects.requireNonNull;

import dev.strobe.execution.operator.MemoryAccount;
import dev.strobe.operators.cells.CellRow;
import dev.strobe.operators.cells.RawCells;
import dev.strobe.operators.element.ByteSink;
import dev.strobe.operators.element.Codec;
import dev.strobe.operators.element.KeyHasher;
import dev.strobe.operators.grouping.ImportedAccumulator;
import dev.strobe.operators.grouping.RawPanes;
import dev.strobe.operators.layout.Layout;
import dev.strobe.operators.layout.StateField;
import dev.strobe.operators.layout.StateItem;
import dev.strobe.operators.state.KeySpace;
import dev.strobe.operators.state.Overflow;
import dev.strobe.operators.state.RangeScan;
import dev.strobe.operators.state.StateRow;
import dev.strobe.operators.state.UniqueIds;
import dev.strobe.state.ByteStore;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiPredicate;
import org.apache.beam.sdk.transforms.windowing.BoundedWindow;

/**
 * Edits the state rows of a store that has all key groups. Keys and windows are passed encoded.
 * Callers clear first, then add, and call {@link #save} last.
 */
public final class StateEditor {
  private static final List<KeySpace> INDEXES =
      List.of(
          KeySpace.EVENT_TIMES,
          KeySpace.PROCESSING_TIMES,
          KeySpace.SYNCHRONIZED_TIMES,
          KeySpace.HOLDS);

  private final Layout layout;
  private final ByteStore store;
  private final UniqueIds ids;
  private final Overflow overflow;
  private final KeyHasher hasher;
  private final Codec<BoundedWindow> windows;
  private final CellRows rows;
  private boolean deletedPanes;

  public StateEditor(Layout layout, ByteStore store, long epoch, MemoryAccount memory) {
    this.layout = layout;
    this.store = store;
    this.ids = new UniqueIds(epoch);
    this.overflow = new Overflow(store, ids);
    this.hasher = new KeyHasher(requireNonNull(layout.keys()).toCoder());
    this.windows = Codec.of(layout.windowCoder());
    this.rows = new CellRows(layout, store, overflow, memory);
  }

  /** Removes all of the key's state, in every window. */
  public void clear(byte[] key) {
    byte[] imported = RowKey.prefixOf(key, KeySpace.RECORDS);
    store.deleteRange(imported, RangeScan.endOf(imported));
    RangeScan.of(store, RowKey.prefixOf(key, KeySpace.ROWS))
        .forEachRemaining(CellRows.areUsedBy(layout) ? rows::delete : this::deletePanes);
  }

  public void clear(byte[] key, byte[] window, String field) {
    rows.change(idOf(key, window), row -> RawCells.clear(row, field, layout.field(field).form()));
  }

  /**
   * Removes some items from the key's collections, in every window. The test gets the field too.
   */
  public void removeIf(byte[] key, BiPredicate<String, StateItem> unwanted) {
    for (RangeScan scan = RangeScan.of(store, RowKey.prefixOf(key, KeySpace.ROWS));
        scan.hasNext(); ) {
      ByteStore.Entry stored = scan.next();
      boolean hasWindow = RowKey.of(stored).window() != null;
      if (!CellRows.areUsedBy(layout)) {
        byte[] rest =
            new RawPanes(layout, overflow)
                .without(
                    hasWindow, stored, (field, value) -> unwanted.test(field, StateItem.of(value)));
        store.put(stored.keyGroup(), stored.key(), rest);
        overflow.deleteDiscarded();
      } else if (hasWindow) {
        rows.change(rows.idOf(stored), row -> removeIf(row, unwanted));
      }
    }
  }

  private void removeIf(CellRow row, BiPredicate<String, StateItem> unwanted) {
    layout
        .slots()
        .forEach(
            (name, field) -> {
              if (field.form() != StateField.Form.ELEMENTS) {
                RawCells.removeIf(
                    row,
                    CellRows.cellOf(layout, name),
                    field.form(),
                    item -> unwanted.test(name, item));
              }
            });
  }

  /** Adds an item. Returns false, and changes nothing, if the field is a value that is set. */
  public boolean add(byte[] key, byte[] window, String field, StateItem item) {
    StateField.Form form = layout.field(field).form();
    AtomicBoolean added = new AtomicBoolean();
    rows.change(
        idOf(key, window),
        row -> {
          if (form != StateField.Form.VALUE || !RawCells.has(row, field, form)) {
            RawCells.add(row, field, form, item);
            added.set(true);
          }
        });
    return added.get();
  }

  public void setTimer(byte[] key, byte[] window, DeclaredTimer timer) {
    rows.change(
        idOf(key, window), row -> row.setTimer(timer.name(), timer.time(), timer.outputTime()));
  }

  public void addAccumulator(ImportedAccumulator entry) {
    entry.addTo(store, KeyHasher.keyGroupOf(hasher.hash(entry.key(), 0, entry.key().length)), ids);
  }

  public void save() {
    rows.save();
    if (deletedPanes) {
      // Only the operator can compute a pane row's index keys, so search the indexes instead.
      INDEXES.forEach(index -> index.scan(store).forEachRemaining(this::deleteIfOrphaned));
    }
  }

  private void deletePanes(ByteStore.Entry stored) {
    new RawPanes(layout, overflow).discard(RowKey.of(stored).window() != null, stored);
    overflow.deleteDiscarded();
    store.delete(stored.key());
    deletedPanes = true;
  }

  private void deleteIfOrphaned(ByteStore.Entry indexEntry) {
    int idFrom = 1 + Long.BYTES;
    ByteSink rowKey = KeySpace.ROWS.newKey();
    rowKey.write(indexEntry.key(), idFrom, indexEntry.key().length - idFrom);
    if (store.get(rowKey.toByteArray()) == null) {
      store.delete(indexEntry.key());
    }
  }

  private StateRow.Id idOf(byte[] key, byte[] window) {
    return new StateRow.Id(key, hasher.hash(key, 0, key.length), windows.fromBytes(window));
  }
}

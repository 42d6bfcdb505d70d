package dev.strobe.operators.stored;

import dev.strobe.operators.beam.BeamInternals;
import dev.strobe.operators.cells.CellRow;
import dev.strobe.operators.cells.RawCells;
import dev.strobe.operators.cells.RowTimer;
import dev.strobe.operators.element.Codec;
import dev.strobe.operators.grouping.ImportedAccumulator;
import dev.strobe.operators.grouping.RawPanes;
import dev.strobe.operators.layout.Layout;
import dev.strobe.operators.layout.StateField;
import dev.strobe.operators.layout.StateItem;
import dev.strobe.operators.state.KeySpace;
import dev.strobe.operators.state.Overflow;
import dev.strobe.operators.state.RangeScan;
import dev.strobe.operators.state.UniqueIds;
import dev.strobe.state.ByteStore;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import org.apache.beam.repackaged.strobe.runners.core.StateNamespaces;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.coders.MapCoder;
import org.apache.beam.sdk.coders.SetCoder;
import org.apache.beam.sdk.transforms.windowing.BoundedWindow;

/** Scans all state in one store, with only one page in memory at a time. */
public final class StateScanner {
  /** Receives the state that a scan finds. Keys and windows are encoded. */
  public interface Visitor {
    default boolean wantsKey(byte[] key) {
      return true;
    }

    boolean wantsField(String field);

    void item(byte[] key, byte[] window, String field, StateItem item);

    default void timer(byte[] key, byte[] window, DeclaredTimer timer) {}

    /** Takes a value that belongs to no key: a waiting element, a residual or part of a view. */
    default void unkeyed(String field, byte[] value) {}
  }

  /**
   * The progress of a partial scan.
   *
   * @param position the key at which to continue, which is empty at the start and after the end
   */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  record Progress(byte[] position, long bytesRead) {}

  private static final String MERGE_TREE =
      StateNamespaces.global().stringKey() + BeamInternals.MERGE_TREE_STATE;

  private final Layout layout;
  private final ByteStore store;
  private final Visitor visitor;
  private final Overflow overflow;

  /** The current key's merged windows, from its row without a window, which sorts first. */
  private final Map<ByteBuffer, byte[]> mergedInto = new HashMap<>();

  private byte[] lastKey = {};

  private StateScanner(Layout layout, ByteStore store, Visitor visitor) {
    this.layout = layout;
    this.store = store;
    this.visitor = visitor;
    this.overflow = new Overflow(store, new UniqueIds(0));
  }

  public static void scan(Layout layout, ByteStore store, Visitor visitor) {
    StateScanner scanner = new StateScanner(layout, store, visitor);
    if (layout.hasRows()) {
      KeySpace.ROWS.scan(store).forEachRemaining(scanner::visitRow);
      KeySpace.RECORDS.scan(store).forEachRemaining(scanner::visitImported);
    } else if (layout.kind() != Layout.Kind.BATCH_GROUPS) {
      layout.slots().keySet().stream().filter(visitor::wantsField).forEach(scanner::visitElements);
    }
  }

  /** Continues a scan for about this many entries and values, however large a collection is. */
  static Progress scanSome(
      Layout layout, ByteStore store, byte[] position, int visits, Visitor visitor) {
    long bytes = 0;
    LimitedVisitor limited = new LimitedVisitor(visitor, visits);
    StateScanner scanner = new StateScanner(layout, store, limited);
    byte[] prefix = (layout.hasRows() ? KeySpace.ROWS : KeySpace.RECORDS).prefix();
    byte[] next = position.length == 0 ? prefix : position;
    try {
      for (RangeScan entries = new RangeScan(store, next, RangeScan.endOf(prefix));
          entries.hasNext(); ) {
        limited.count();
        ByteStore.Entry stored = entries.next();
        next = RangeScan.after(stored.key());
        bytes += stored.value().length;
        if (layout.hasRows()) {
          scanner.visitRow(stored);
        } else {
          layout.slots().keySet().forEach(field -> scanner.visitRecord(field, stored));
        }
      }
      return new Progress(new byte[0], bytes);
    } catch (LimitedVisitor.LimitReached e) {
      return new Progress(next, bytes);
    }
  }

  /** Scans the state of one encoded key, in a step that has state rows. */
  public static void scanKey(Layout layout, ByteStore store, byte[] key, Visitor visitor) {
    StateScanner scanner = new StateScanner(layout, store, visitor);
    RangeScan.of(store, RowKey.prefixOf(key, KeySpace.ROWS)).forEachRemaining(scanner::visitRow);
    RangeScan.of(store, RowKey.prefixOf(key, KeySpace.RECORDS))
        .forEachRemaining(scanner::visitImported);
  }

  private void visitRow(ByteStore.Entry stored) {
    RowKey id = RowKey.of(stored);
    if (!visitor.wantsKey(id.key())) {
      return;
    }
    if (CellRows.areUsedBy(layout)) {
      visitCells(id, RawCells.parse(stored.value(), overflow));
    } else {
      new RawPanes(layout, overflow)
          .forEach(
              id.window(),
              stored,
              (window, field, value) -> {
                if (visitor.wantsField(field)) {
                  visitor.item(id.key(), window, field, StateItem.of(value));
                }
              });
    }
  }

  private void visitCells(RowKey id, CellRow row) {
    if (!Arrays.equals(id.key(), lastKey)) {
      lastKey = id.key();
      mergedInto.clear();
    }
    if (id.window() == null) {
      RawCells.forEach(row, MERGE_TREE, StateField.Form.VALUE, this::noteMerges);
      return;
    }
    byte[] window = mergedInto.getOrDefault(ByteBuffer.wrap(id.window()), id.window());
    layout
        .slots()
        .forEach(
            (name, field) -> {
              if (field.form() != StateField.Form.ELEMENTS && visitor.wantsField(name)) {
                RawCells.forEach(
                    row,
                    CellRows.cellOf(layout, name),
                    field.form(),
                    item -> visitor.item(id.key(), window, name, item));
              }
            });
    for (RowTimer timer : RawCells.timersOf(row)) {
      if (layout.timers().containsKey(timer.name().storedId())) {
        visitor.timer(id.key(), window, DeclaredTimer.of(timer));
      }
    }
  }

  private void noteMerges(StateItem tree) {
    Coder<BoundedWindow> coder = layout.windowCoder();
    Codec<BoundedWindow> windows = Codec.of(coder);
    var merges = Codec.of(MapCoder.of(coder, SetCoder.of(coder))).fromBytes(tree.value());
    for (var merge : merges.entrySet()) {
      for (BoundedWindow part : merge.getValue()) {
        mergedInto.put(ByteBuffer.wrap(windows.toBytes(part)), windows.toBytes(merge.getKey()));
      }
    }
  }

  private void visitImported(ByteStore.Entry stored) {
    ImportedAccumulator entry = ImportedAccumulator.parse(stored);
    if (visitor.wantsKey(entry.key()) && visitor.wantsField(StateField.ACCUMULATORS)) {
      visitor.item(
          entry.key(), entry.window(), StateField.ACCUMULATORS, StateItem.of(entry.accumulator()));
    }
  }

  private void visitElements(String field) {
    KeySpace.RECORDS.scan(store).forEachRemaining(stored -> visitRecord(field, stored));
  }

  private void visitRecord(String field, ByteStore.Entry stored) {
    new ElementRecords(layout).forEach(stored.value(), value -> visitor.unkeyed(field, value));
  }
}

package dev.strobe.operators.pardo;

import static java.util.Objects.requireNonNull;

import dev.strobe.operators.cells.CellRow;
import dev.strobe.operators.cells.RowAccess;
import dev.strobe.operators.element.KeyEncoder;
import dev.strobe.operators.element.KeyHasher;
import dev.strobe.operators.state.RowCache;
import dev.strobe.operators.state.StateRow;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.transforms.windowing.BoundedWindow;

/** The state rows of a stateful DoFn. One row is selected until it is released or dropped. */
public final class KeyedRows<K> {
  private final RowAccess access;
  private final KeyEncoder<K> encoder;
  private final KeyHasher hasher;
  private final WindowExpiry expiry;

  KeyedRows(RowCache<CellRow> rows, Coder<K> keyCoder, WindowExpiry expiry) {
    this.access = new RowAccess(rows);
    this.encoder = new KeyEncoder<>(keyCoder);
    this.hasher = new KeyHasher(keyCoder);
    this.expiry = expiry;
  }

  /** Gives Beam's state and timer objects access to the selected row. */
  public RowAccess access() {
    return access;
  }

  public CellRow select(K key, BoundedWindow window) {
    int hash = encoder.encode(key);
    access.select(encoder.encoded().array(), encoder.encoded().size(), hash);
    return access.row(window);
  }

  public CellRow selectEncoded(byte[] key, BoundedWindow window) {
    access.select(key, key.length, hasher.hash(key, 0, key.length));
    return access.row(window);
  }

  public CellRow select(CellRow row) {
    access.select(row.key(), row.key().length, row.hash());
    return access.row(row.window());
  }

  public CellRow select(StateRow.Id id) {
    access.select(id.key(), id.key().length, id.hash());
    return access.row(id.window());
  }

  public StateRow.Id idOf(K key, BoundedWindow window) {
    int hash = encoder.encode(key);
    return new StateRow.Id(encoder.encoded().toByteArray(), hash, window);
  }

  StateRow.Id idOfEncoded(byte[] key, BoundedWindow window) {
    return new StateRow.Id(key, hasher.hash(key, 0, key.length), window);
  }

  /** Releases the selected row, and schedules what is left in it to expire with its window. */
  public void release(CellRow row) {
    expiry.arrange(row, requireNonNull(row.window()));
    access.done();
  }

  /** Empties the selected row for good. */
  public void drop(CellRow row) {
    row.clear();
    access.done();
  }
}

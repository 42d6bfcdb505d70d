package dev.strobe.operators.state;

import dev.strobe.execution.operator.EpochControl;
import dev.strobe.operators.element.ByteSink;
import dev.strobe.state.ByteStore;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Stores the contents of collections that outgrow their state row, each under a unique id.
 *
 * <p>An id is never used again, and its entries are deleted only at the end of an epoch. So an
 * earlier read of a collection stays valid until the bundle ends, even if the collection is
 * cleared.
 */
public final class Overflow {
  /** A collection up to this size is written as part of its row. */
  static final int INLINE_BYTES = 1024;

  /** A collection with this many unwritten bytes is stored at once, before its row is written. */
  static final int MAX_UNWRITTEN_BYTES = 4 << 20;

  private final ByteStore store;
  private final UniqueIds ids;
  private final List<byte[]> discarded = new ArrayList<>();

  /** The ids made since the first mark that is still in force. */
  private @Nullable List<byte[]> created;

  public Overflow(ByteStore store, EpochControl epochs) {
    this(store, new UniqueIds(epochs));
  }

  public Overflow(ByteStore store, UniqueIds ids) {
    this.store = store;
    this.ids = ids;
  }

  ByteStore store() {
    return store;
  }

  /** The prefix of all keys of a new collection. */
  byte[] newId(int keyGroup) {
    ByteSink id = KeySpace.OVERFLOW.newKey();
    ids.appendTo(id, keyGroup);
    byte[] made = id.toByteArray();
    if (created != null) {
      created.add(made);
    }
    return made;
  }

  /** Undoing revives the collections discarded since, and discards those made since. */
  public Undo mark() {
    List<byte[]> made = created == null ? new ArrayList<>() : created;
    created = made;
    int madeBefore = made.size();
    int discardedBefore = discarded.size();
    return new Undo() {
      @Override
      public void undo() {
        discarded.subList(discardedBefore, discarded.size()).clear();
        discarded.addAll(made.subList(madeBefore, made.size()));
        forget();
      }

      @Override
      public void forget() {
        created = null;
      }
    };
  }

  void discard(byte[] id) {
    discarded.add(id);
  }

  /** Deletes the entries of discarded collections. No bundle may be open. */
  public void deleteDiscarded() {
    discarded.forEach(id -> store.deleteRange(id, RangeScan.endOf(id)));
    discarded.clear();
  }

  /** Empties the whole store. No bundle may be open. */
  public void clearStore() {
    discarded.clear();
    store.clear();
  }
}

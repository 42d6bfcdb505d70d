package dev.strobe.operators.state;

import dev.strobe.operators.element.ByteSink;
import dev.strobe.operators.element.ByteSource;
import dev.strobe.state.ByteStore;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * A sorted map of bytes to bytes that backs maps, sets, multimaps and ordered lists. A large map
 * has one store entry for each of its entries, and keeps only unwritten changes in memory.
 *
 * <pre>
 * in its row: varlong sequence, sized id; if the id is empty: varint entries, each a sized key and
 *   a sized value
 * in {@link Overflow}: id, the entry's key: its value
 * </pre>
 */
public final class SortedEntries {
  /** The value that marks a change as a removal. It is compared by identity. */
  static final byte[] REMOVED = new byte[0];

  private static final byte[] NOTHING = new byte[0];
  private static final int ENTRY_BYTES = 80;

  /** The map as it was, and the unwritten changes that have since been replaced. */
  private final class Mark implements Undo {
    final NavigableMap<byte[], byte[]> oldChanges = changes;
    final byte @Nullable [] oldId = id;
    final long oldChangedBytes = changedBytes;
    final long oldSequence = sequence;
    final Map<byte[], Optional<byte[]>> replaced = new TreeMap<>(Arrays::compareUnsigned);

    @Override
    public void undo() {
      replaced.forEach(
          (key, old) ->
              old.ifPresentOrElse(
                  value -> oldChanges.put(key, value), () -> oldChanges.remove(key)));
      changes = oldChanges;
      id = oldId;
      changedBytes = oldChangedBytes;
      sequence = oldSequence;
      forget();
    }

    @Override
    public void forget() {
      mark = null;
    }
  }

  private final Overflow overflow;
  private final int keyGroup;
  private NavigableMap<byte[], byte[]> changes = new TreeMap<>(Arrays::compareUnsigned);
  private byte @Nullable [] id;
  private long changedBytes;
  private long sequence;
  private int storeVersion;
  private @Nullable Mark mark;

  public SortedEntries(Overflow overflow, int keyGroup) {
    this.overflow = overflow;
    this.keyGroup = keyGroup;
  }

  public static SortedEntries read(ByteSource in, Overflow overflow, int keyGroup) {
    SortedEntries entries = new SortedEntries(overflow, keyGroup);
    entries.sequence = in.readVarLong();
    byte[] id = in.readSized();
    if (id.length > 0) {
      entries.id = id;
    } else {
      for (int i = in.readVarInt(); i > 0; i--) {
        entries.put(in.readSized(), in.readSized());
      }
    }
    return entries;
  }

  public void write(ByteSink out) {
    if (id != null || changedBytes > Overflow.INLINE_BYTES) {
      moveToStore();
    }
    out.writeVarLong(sequence);
    out.writeSized(id == null ? NOTHING : id);
    if (id == null) {
      out.writeVarLong(changes.size());
      changes.forEach(
          (key, value) -> {
            out.writeSized(key);
            out.writeSized(value);
          });
    }
  }

  /** A number greater than any returned before, to keep equal keys apart and in order. */
  public long nextSequence() {
    return sequence++;
  }

  public byte @Nullable [] get(byte[] key) {
    byte[] value = changes.get(key);
    if (value != null) {
      return value == REMOVED ? null : value;
    }
    return id == null ? null : overflow.store().get(concat(id, key));
  }

  public void put(byte[] key, byte[] value) {
    byte[] old = changes.put(key, value);
    noteReplaced(key, old);
    changedBytes += old == null ? key.length + value.length : value.length - old.length;
    if (heapBytes() > 4L * Overflow.MAX_UNWRITTEN_BYTES) {
      moveToStore();
    }
  }

  public void remove(byte[] key) {
    if (id != null) {
      put(key, REMOVED);
      return;
    }
    byte[] old = changes.remove(key);
    noteReplaced(key, old);
    if (old != null) {
      changedBytes -= key.length + old.length;
    }
  }

  public Undo mark() {
    // Writing now spares most calls the copy that a write under a mark takes.
    if (id != null && heapBytes() > 2L * Overflow.MAX_UNWRITTEN_BYTES) {
      moveToStore();
    }
    mark = new Mark();
    return mark;
  }

  @SuppressWarnings("ReferenceEquality") // A later map has nothing to restore.
  private void noteReplaced(byte[] key, byte @Nullable [] old) {
    if (mark != null && mark.oldChanges == changes) {
      mark.replaced.putIfAbsent(key, Optional.ofNullable(old));
    }
  }

  /** Removes the keys in the range, which excludes {@code to}. */
  public void removeRange(byte[] from, byte[] to) {
    while (true) {
      List<byte[]> keys = new ArrayList<>();
      for (Iterator<Map.Entry<byte[], byte[]>> all = live(from, to);
          keys.size() < RangeScan.PAGE_ENTRIES && all.hasNext(); ) {
        keys.add(all.next().getKey());
      }
      keys.forEach(this::remove);
      if (keys.size() < RangeScan.PAGE_ENTRIES) {
        return;
      }
      from = keys.get(keys.size() - 1);
    }
  }

  public void clear() {
    if (id != null) {
      overflow.discard(id);
      id = null;
    }
    forgetChanges();
  }

  /** The first entry in the range; a null end is the map's end. */
  public Map.@Nullable Entry<byte[], byte[]> first(byte[] from, byte @Nullable [] to) {
    Iterator<Map.Entry<byte[], byte[]>> all = live(from, to);
    return all.hasNext() ? all.next() : null;
  }

  /**
   * The entries in the range as they are now; a null end is the map's end. Only the first page is
   * read at once, and reading on fails if the stored entries have changed since.
   */
  public Iterable<Map.Entry<byte[], byte[]>> snapshot(byte[] from, byte @Nullable [] to) {
    List<Map.Entry<byte[], byte[]>> head = new ArrayList<>();
    Iterator<Map.Entry<byte[], byte[]>> all = live(from, to);
    while (all.hasNext() && (id == null || head.size() < RangeScan.PAGE_ENTRIES)) {
      Map.Entry<byte[], byte[]> entry = all.next();
      head.add(Map.entry(entry.getKey(), entry.getValue()));
    }
    byte[] storedId = id;
    if (storedId == null || !all.hasNext()) {
      return head;
    }
    NavigableMap<byte[], byte[]> frozen = new TreeMap<>(changesIn(from, to));
    int version = storeVersion;
    return () ->
        new OverlaidEntries(frozen, storedId, scan(storedId, from, to)) {
          @Override
          public boolean hasNext() {
            if (version != storeVersion) {
              throw new IllegalStateException(
                  "A large map, set or list changed while an earlier read of it was still in use."
                      + " Copy what you need of the read before changing the state.");
            }
            return super.hasNext();
          }
        };
  }

  /** Whether it is certainly empty, as far as can be told without reading the store. */
  public boolean isKnownEmpty() {
    return id == null && changes.isEmpty();
  }

  public long heapBytes() {
    return 128 + changedBytes + (long) ENTRY_BYTES * changes.size();
  }

  /** Discards the id if removals have emptied the map, so that its row can be dropped. */
  public void trim() {
    if (id != null && changes.containsValue(REMOVED) && first(NOTHING, null) == null) {
      clear();
    }
  }

  private Iterator<Map.Entry<byte[], byte[]>> live(byte[] from, byte @Nullable [] to) {
    return id == null
        ? changesIn(from, to).entrySet().iterator()
        : new OverlaidEntries(changesIn(from, to), id, scan(id, from, to));
  }

  private NavigableMap<byte[], byte[]> changesIn(byte[] from, byte @Nullable [] to) {
    return to == null ? changes.tailMap(from, true) : changes.subMap(from, true, to, false);
  }

  private RangeScan scan(byte[] storedId, byte[] from, byte @Nullable [] to) {
    byte[] end = to == null ? RangeScan.endOf(storedId) : concat(storedId, to);
    return new RangeScan(overflow.store(), concat(storedId, from), end);
  }

  private void moveToStore() {
    if (changes.isEmpty()) {
      return;
    }
    if (id != null && mark != null && Arrays.equals(id, mark.oldId)) {
      id = copyOf(id);
    }
    byte[] storedId = id == null ? overflow.newId(keyGroup) : id;
    id = storedId;
    changes.forEach(
        (key, value) -> {
          if (value == REMOVED) {
            overflow.store().delete(concat(storedId, key));
          } else {
            overflow.store().put(keyGroup, concat(storedId, key), value);
          }
        });
    storeVersion++;
    forgetChanges();
  }

  /** Moves the stored entries to a new id, and leaves those of the old id for an undo. */
  private byte[] copyOf(byte[] oldId) {
    byte[] newId = overflow.newId(keyGroup);
    for (RangeScan scan = RangeScan.of(overflow.store(), oldId); scan.hasNext(); ) {
      ByteStore.Entry entry = scan.next();
      byte[] key = Arrays.copyOfRange(entry.key(), oldId.length, entry.key().length);
      overflow.store().put(keyGroup, concat(newId, key), entry.value());
    }
    overflow.discard(oldId);
    return newId;
  }

  private void forgetChanges() {
    changes = new TreeMap<>(Arrays::compareUnsigned);
    changedBytes = 0;
  }

  private static byte[] concat(byte[] first, byte[] second) {
    return ByteBuffer.allocate(first.length + second.length).put(first).put(second).array();
  }
}

package dev.strobe.state.rocksdb;

import static java.util.Objects.requireNonNull;

import java.nio.file.Path;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A sorted map of entries: a buffer on the heap, in front of RocksDB.
 *
 * <p>Writes collect in the buffer and reach RocksDB as large sorted batches. RocksDB is opened only
 * when the buffer first overflows, so a small store touches neither the disk nor native code.
 *
 * <p>Only {@link #capture} may be called by a thread other than the owner.
 */
public final class KeyValueStore implements KeyValueWriter, AutoCloseable {
  private static final byte[] NO_BYTES = {};

  /** Marks, in the buffer, a deleted key that RocksDB may still hold. */
  private static final KeyValue TOMBSTONE = new KeyValue(-1, NO_BYTES, NO_BYTES);

  /** The heap that a tree node, an entry and two array headers take. */
  private static final int ENTRY_OVERHEAD = 96;

  /** A range tombstone slows down later reads, so up to this many keys are deleted one by one. */
  private static final int SMALL_RANGE = 512;

  private final KeyValueStoreFactory factory;
  private final int bufferLimit;
  private final NavigableMap<byte[], KeyValue> buffer = new TreeMap<>(Arrays::compareUnsigned);
  private long bufferBytes;
  private boolean keptOnHeap;
  private @Nullable RocksDatabase rocks;

  KeyValueStore(KeyValueStoreFactory factory, @Nullable RocksDatabase rocks) {
    this.factory = factory;
    this.bufferLimit = factory.heapBytesPerBuffer();
    this.rocks = rocks;
  }

  public boolean isOnHeap() {
    return rocks == null;
  }

  public long bufferBytes() {
    return bufferBytes;
  }

  public boolean isKeptOnHeap() {
    return keptOnHeap;
  }

  /** Lifts the buffer's size limit, or applies it again from the next write on. */
  public void keepOnHeap(boolean keep) {
    keptOnHeap = keep;
  }

  public byte @Nullable [] get(byte[] key) {
    KeyValue entry = buffer.get(key);
    if (entry != null) {
      return isTombstone(entry) ? null : entry.value();
    }
    byte[] stored = rocks == null ? null : rocks.get(key);
    return stored == null ? null : RocksBatch.valueOf(stored);
  }

  /** The key group of a key's entry, or -1 if there is none. */
  public int keyGroupOf(byte[] key) {
    KeyValue entry = buffer.get(key);
    if (entry != null) {
      return entry.keyGroup();
    }
    byte[] stored = rocks == null ? null : rocks.get(key);
    return stored == null ? -1 : RocksBatch.keyGroupOf(stored);
  }

  @Override
  public void put(KeyValue entry) {
    buffer(entry.key(), entry);
    flushIfFull();
  }

  @Override
  public boolean delete(byte[] key) {
    if (rocks == null) {
      KeyValue removed = buffer.remove(key);
      bufferBytes -= sizeOf(key, removed);
      return removed != null;
    }
    buffer(key, TOMBSTONE);
    flushIfFull();
    return true;
  }

  @Override
  public boolean deleteRange(byte[] from, byte[] to) {
    if (Arrays.compareUnsigned(from, to) >= 0) {
      return false;
    }
    boolean found = false;
    Iterator<Map.Entry<byte[], KeyValue>> buffered = buffer.subMap(from, to).entrySet().iterator();
    while (buffered.hasNext()) {
      Map.Entry<byte[], KeyValue> entry = buffered.next();
      found |= !isTombstone(entry.getValue());
      bufferBytes -= sizeOf(entry.getKey(), entry.getValue());
      buffered.remove();
    }
    if (rocks != null) {
      found |= deleteStoredRange(rocks, from, to);
      flushIfFull();
    }
    return found;
  }

  /** Shows the entries in {@code [from, to)} to a visitor, in order, until it returns false. */
  public void scan(byte[] from, byte[] to, Predicate<KeyValue> visitor) {
    if (Arrays.compareUnsigned(from, to) < 0) {
      merge(buffer.subMap(from, to), from, to, visitor);
    }
  }

  /** As {@link #scan}, up to the last entry. */
  void scanFrom(byte[] from, Predicate<KeyValue> visitor) {
    merge(buffer.tailMap(from), from, null, visitor);
  }

  public void forEach(Consumer<KeyValue> action) {
    merge(
        buffer,
        NO_BYTES,
        null,
        entry -> {
          action.accept(entry);
          return true;
        });
  }

  /** Moves the buffer into RocksDB's memtable. */
  public void flush() {
    if (rocks == null) {
      rocks = factory.newDatabase();
    }
    if (buffer.isEmpty()) {
      return;
    }
    // Framing takes at most 13 bytes of an entry's overhead.
    RocksBatch batch =
        new RocksBatch(Math.toIntExact(bufferBytes - buffer.size() * (ENTRY_OVERHEAD - 16L)));
    for (Map.Entry<byte[], KeyValue> entry : buffer.entrySet()) {
      if (isTombstone(entry.getValue())) {
        batch.delete(entry.getKey());
      } else {
        batch.put(entry.getValue());
      }
    }
    rocks.write(batch);
    buffer.clear();
    bufferBytes = 0;
  }

  /**
   * Fills a new folder with RocksDB files that hold at least every write up to the last {@link
   * #flush}, and returns their names. The owner can go on writing meanwhile.
   */
  public List<String> capture(Path folder) {
    return requireNonNull(rocks).capture(folder);
  }

  @Override
  public void close() {
    if (rocks != null) {
      rocks.close();
    }
  }

  private boolean deleteStoredRange(RocksDatabase stored, byte[] from, byte[] to) {
    int count = 0;
    try (RocksDatabase.Cursor cursor = stored.cursor(from, to)) {
      for (byte[] key = cursor.key(); key != null; key = cursor.next()) {
        if (++count > SMALL_RANGE || bufferBytes > 2L * bufferLimit) {
          stored.deleteRange(key, to);
          break;
        }
        buffer(key, TOMBSTONE);
      }
    }
    return count > 0;
  }

  /** Walks the buffered and the stored entries together. For equal keys the buffer is newer. */
  private void merge(
      Map<byte[], KeyValue> buffered,
      byte[] from,
      byte @Nullable [] to,
      Predicate<KeyValue> visitor) {
    if (rocks == null) {
      for (KeyValue entry : buffered.values()) {
        if (!visitor.test(entry)) {
          return;
        }
      }
      return;
    }
    try (RocksDatabase.Cursor cursor = rocks.cursor(from, to)) {
      byte[] storedKey = cursor.key();
      for (Map.Entry<byte[], KeyValue> entry : buffered.entrySet()) {
        while (storedKey != null && Arrays.compareUnsigned(storedKey, entry.getKey()) < 0) {
          if (!visitor.test(cursor.entry(storedKey))) {
            return;
          }
          storedKey = cursor.next();
        }
        if (!isTombstone(entry.getValue()) && !visitor.test(entry.getValue())) {
          return;
        }
        if (Arrays.equals(storedKey, entry.getKey())) {
          storedKey = cursor.next();
        }
      }
      while (storedKey != null && visitor.test(cursor.entry(storedKey))) {
        storedKey = cursor.next();
      }
    }
  }

  private void buffer(byte[] key, KeyValue entry) {
    bufferBytes += sizeOf(key, entry) - sizeOf(key, buffer.put(key, entry));
  }

  private void flushIfFull() {
    if (!keptOnHeap && bufferBytes > bufferLimit) {
      flush();
    }
  }

  static long sizeOf(byte[] key, @Nullable KeyValue entry) {
    return entry == null ? 0 : (long) ENTRY_OVERHEAD + key.length + entry.value().length;
  }

  @SuppressWarnings("ReferenceEquality")
  private static boolean isTombstone(KeyValue entry) {
    return entry == TOMBSTONE;
  }
}

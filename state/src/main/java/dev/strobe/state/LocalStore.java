package dev.strobe.state;

import dev.strobe.state.rocksdb.KeyValue;
import dev.strobe.state.rocksdb.KeyValueStore;
import dev.strobe.state.rocksdb.KeyValueStoreFactory;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The working copy of a store: its contents, and the history that makes them durable.
 *
 * <p>Only a {@link StoreQuery} contends for the lock. The lock also lets {@link Stores#close} free
 * native memory while a stuck owner may still come back: the owner then gets an exception, not a
 * crash.
 */
final class LocalStore implements VersionedStore {
  private static final int PAGE_BYTES = 1 << 20;

  /** Each rescale before a snapshot lengthens the record and the restore, up to this many. */
  private static final int MAX_INHERITANCE_DEPTH = 2;

  private final String name;
  private final KeyGroupRange range;
  private final KeyValueStoreFactory factory;
  private final Consumer<LocalStore> onClose;
  private KeyValueStore contents;
  private @Nullable StoreHistory history;
  private boolean knownEmpty = true;
  private boolean closed;
  private long sealedEpoch;
  private volatile boolean takesQueries;

  LocalStore(
      String name,
      KeyGroupRange range,
      KeyValueStoreFactory factory,
      Consumer<LocalStore> onClose) {
    this.name = name;
    this.range = range;
    this.factory = factory;
    this.onClose = onClose;
    contents = factory.empty();
  }

  /** Fills this new store from a version, to be read and thrown away. */
  synchronized void load(StoreVersion version, CheckpointFiles files) {
    fill(new WorkingCopy(range, factory), List.of(version), files);
  }

  /**
   * Makes this new store durable, and fills it from the versions that overlap its range.
   *
   * @param copy a new one or a replica's, which this store takes over
   */
  synchronized void restore(DataFiles data, List<StoreVersion> versions, WorkingCopy copy) {
    fill(copy, versions, data.files());
    if (copy.hasRangeOf(versions)) {
      StoreVersion version = versions.get(0);
      history =
          new StoreHistory(
              data, factory, version, copy.replayCostsOf(version), copy.filesSharedWith(version));
      return;
    }
    // After a rescale, a large store inherits the old stores' files until it has a snapshot.
    boolean inherits =
        !contents.isOnHeap()
            && versions.stream().allMatch(old -> old.inheritanceDepth() < MAX_INHERITANCE_DEPTH);
    StoreVersion start =
        StoreVersion.first(name, range, Map.of(), List.of(), inherits ? versions : List.of());
    history = new StoreHistory(data, factory, start, List.of(), Map.of());
    if (!inherits) {
      contents.forEach(history.unsealed()::put);
      knownEmpty = history.unsealed().sizeInBytes() == 0;
    }
  }

  private void fill(WorkingCopy copy, List<StoreVersion> versions, CheckpointFiles files) {
    try (StoreReads reads = new StoreReads(files, StoreReads.Observer.NONE)) {
      checkOpen();
      copy.advanceTo(versions, reads);
    } catch (RuntimeException | Error e) {
      copy.close();
      throw e;
    }
    contents = copy.contents();
    knownEmpty = versions.stream().allMatch(StoreVersion::isEmpty);
  }

  /** Called once the store is restored, since a restore holds the lock for long. */
  void takeQueries() {
    takesQueries = true;
  }

  /** Any thread may call this. */
  <T extends Serializable> Optional<StoreQuery.Answer<T>> answer(StoreQuery<T> query) {
    if (!takesQueries || !query.concerns(name, range)) {
      return Optional.empty();
    }
    synchronized (this) {
      return closed
          ? Optional.empty()
          : Optional.of(new StoreQuery.Answer<>(range, sealedEpoch, query.readFrom(this)));
    }
  }

  @Override
  public synchronized byte @Nullable [] get(byte[] key) {
    checkOpen();
    return contents.get(key);
  }

  @Override
  public synchronized void put(int keyGroup, byte[] key, byte[] value) {
    checkOpen();
    KeyValue entry = new KeyValue(keyGroup, key, value);
    if (history != null) {
      if (!range.contains(keyGroup)) {
        throw new IllegalArgumentException("Key group " + keyGroup + " is outside " + this);
      }
      history.put(entry, contents);
    }
    knownEmpty = false;
    contents.put(entry);
  }

  @Override
  public synchronized void delete(byte[] key) {
    checkOpen();
    if (contents.delete(key) && history != null) {
      history.unsealed().delete(key);
    }
  }

  @Override
  public synchronized void deleteRange(byte[] from, byte[] to) {
    checkOpen();
    if (contents.deleteRange(from, to) && history != null) {
      history.unsealed().deleteRange(from, to);
    }
  }

  @Override
  public synchronized List<Entry> scan(byte[] from, byte[] to, int maxEntries) {
    checkOpen();
    if (maxEntries < 1) {
      throw new IllegalArgumentException("A page holds at least one entry, not " + maxEntries);
    }
    Page page = new Page(maxEntries);
    contents.scan(from, to, page::add);
    return page.entries;
  }

  @Override
  public boolean isKnownEmpty() {
    return knownEmpty;
  }

  @Override
  public long unsealedBytes() {
    return history == null ? 0 : history.unsealed().sizeInBytes();
  }

  @Override
  public synchronized void keepOnHeap(boolean keep) {
    contents.keepOnHeap(keep);
  }

  @Override
  public synchronized void clear() {
    checkOpen();
    discardContents();
  }

  @Override
  public synchronized StoreChanges seal(long epoch) {
    checkOpen();
    sealedEpoch = epoch;
    return history == null
        ? StoreChanges.keeping(StoreVersion.empty(name, range))
        : history.seal(epoch, contents);
  }

  @Override
  public synchronized void close() {
    if (!closed) {
      closed = true;
      discardContents();
      onClose.accept(this);
    }
  }

  @Override
  public String toString() {
    return "store '" + name + "' " + range;
  }

  private void discardContents() {
    if (history != null) {
      history.reset();
    }
    contents.close();
    contents = factory.empty();
    knownEmpty = true;
  }

  private void checkOpen() {
    if (closed) {
      throw new IllegalStateException("The " + this + " is closed");
    }
  }

  private static final class Page {
    private final List<Entry> entries = new ArrayList<>();
    private final int maxEntries;
    private long bytes;

    Page(int maxEntries) {
      this.maxEntries = maxEntries;
    }

    /** Returns whether there is room for more. */
    boolean add(KeyValue entry) {
      entries.add(new Entry(entry.keyGroup(), entry.key(), entry.value()));
      bytes += (long) entry.key().length + entry.value().length;
      return entries.size() < maxEntries && bytes < PAGE_BYTES;
    }
  }
}

package dev.strobe.state;

import dev.strobe.state.rocksdb.KeyValue;
import dev.strobe.state.rocksdb.KeyValueStore;
import dev.strobe.state.rocksdb.KeyValueStoreFactory;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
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
    contents = RestoredStore.of(version, files, factory).contents();
    knownEmpty = version.isEmpty();
  }

  /** Makes this new store durable, and fills it from the versions that overlap its range. */
  synchronized void restore(DataFiles data, List<StoreVersion> versions) {
    checkOpen();
    if (versions.size() == 1 && versions.get(0).range().equals(range)) {
      StoreVersion version = versions.get(0);
      RestoredStore restored = RestoredStore.of(version, data.files(), factory);
      contents = restored.contents();
      knownEmpty = version.isEmpty();
      history = new StoreHistory(data, factory, version, restored.replayCosts());
      return;
    }
    // After a rescale the entries are rewritten, so the next commit needs none of the old files.
    history = new StoreHistory(data, factory, StoreVersion.empty(name, range), List.of());
    for (StoreVersion version : versions) {
      try (KeyValueStore source = RestoredStore.of(version, data.files(), factory).contents()) {
        source.forEach(this::putIfInRange);
      }
    }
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

  private void putIfInRange(KeyValue entry) {
    if (range.contains(entry.keyGroup())) {
      put(entry.keyGroup(), entry.key(), entry.value());
    }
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

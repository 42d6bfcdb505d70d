package dev.strobe.state;

import dev.strobe.state.format.Section;
import dev.strobe.state.rocksdb.KeyValueStore;
import dev.strobe.state.rocksdb.KeyValueStoreFactory;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One thread's reads from a checkpoint, while it brings working copies to one commit. */
final class StoreReads implements AutoCloseable {
  /** Hears of work before it is done, and may throw to end it. */
  interface Observer {
    Observer NONE = new Observer() {};

    default void rebuilding(List<StoreVersion> versions) {}

    default void reading(Section section) {}

    /** Called often during long work that reads nothing from the checkpoint. */
    default void working() {}
  }

  private final CheckpointFiles files;
  private final Observer observer;
  private final @Nullable ChangelogCache cache;
  private final Map<StoreVersion, WorkingCopy> restored = new HashMap<>();

  StoreReads(CheckpointFiles files, Observer observer) {
    // Only a replica observes its reads. A task restores one store, and so reads no section twice.
    this(files, observer, observer == Observer.NONE ? null : new ChangelogCache(files));
  }

  private StoreReads(CheckpointFiles files, Observer observer, @Nullable ChangelogCache cache) {
    this.cache = cache;
    this.files = files;
    this.observer = observer;
  }

  Observer observer() {
    return observer;
  }

  /** Lets the observer or an interrupt end long work. */
  void working() {
    if (Thread.currentThread().isInterrupted()) {
      throw new CheckpointException("Interrupted while restoring from " + files.location(), null);
    }
    observer.working();
  }

  void read(Section section, CheckpointFiles.SectionReader reader) {
    observer.reading(section);
    if (cache == null) {
      files.read(section, reader);
    } else {
      cache.read(section, reader);
    }
  }

  /**
   * The whole contents of each version, valid until the next call. Neighbouring ranges are cut from
   * the same old store, so that call reuses what it can.
   */
  List<KeyValueStore> restore(List<StoreVersion> versions, KeyValueStoreFactory factory) {
    for (StoreVersion version : List.copyOf(restored.keySet())) {
      if (!versions.contains(version)) {
        restored.remove(version).close();
      }
    }
    List<KeyValueStore> contents = new ArrayList<>();
    for (StoreVersion version : versions) {
      WorkingCopy copy =
          restored.computeIfAbsent(version, key -> new WorkingCopy(key.range(), factory));
      try (StoreReads nested = new StoreReads(files, observer, cache)) {
        copy.advanceTo(List.of(version), nested);
      }
      contents.add(copy.contents());
    }
    return contents;
  }

  @Override
  public void close() {
    restored.values().forEach(WorkingCopy::close);
    restored.clear();
  }
}

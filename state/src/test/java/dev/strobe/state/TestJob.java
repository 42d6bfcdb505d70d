package dev.strobe.state;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;

/** One process's checkpoint and stores. Background work runs only when the test says so. */
final class TestJob implements AutoCloseable {
  static final int KEY_GROUPS = 16;
  static final KeyGroupRange ALL = new KeyGroupRange(0, KEY_GROUPS);
  static final byte[] FIRST = {};
  static final byte[] PAST_LAST = {-1, -1, -1, -1, -1, -1, -1, -1};

  /** So little that a few dozen entries overflow into RocksDB and changelogs spill. */
  static final long MEMORY = 1 << 20;

  final List<Runnable> background = new ArrayList<>();
  final List<Long> pauses = new ArrayList<>();
  final List<VersionedStore> open = new ArrayList<>();
  final Checkpoint checkpoint;
  final Stores stores;
  long ticks;

  private final class ManualSleeper implements CheckpointSettings.Sleeper {
    @Override
    public void sleep(long millis) {
      pauses.add(millis);
      ticks += millis;
    }

    @Override
    public long ticks() {
      return ticks;
    }
  }

  TestJob(CheckpointStorage storage, Path scratch) {
    this(storage, scratch, null);
  }

  TestJob(CheckpointStorage storage, Path scratch, String chosenCommit) {
    this(storage, scratch, chosenCommit, null);
  }

  TestJob(CheckpointStorage storage, Path scratch, String chosenCommit, Replica replica) {
    CheckpointSettings settings =
        settings(CheckpointThreads.simulatedBy(background::add), new ManualSleeper(), 32 << 10, 6);
    checkpoint = CheckpointFactory.open(storage, settings, chosenCommit);
    stores = new Stores(checkpoint, scratch, MEMORY, replica);
  }

  /** The default settings, but for these. */
  static CheckpointSettings settings(
      CheckpointThreads threads,
      CheckpointSettings.Sleeper sleeper,
      long snapshotAfterBytes,
      int snapshotAfterCommits) {
    CheckpointSettings defaults = CheckpointSettings.defaults();
    return new CheckpointSettings(
        threads,
        sleeper,
        defaults.storageTimeout(),
        defaults.retainedCommits(),
        snapshotAfterBytes,
        snapshotAfterCommits,
        defaults.compacts());
  }

  static byte[] bytes(String text) {
    return text.getBytes(UTF_8);
  }

  static void put(ByteStore store, String key, String value) {
    store.put(0, bytes(key), bytes(value));
  }

  /** Puts entries that do not compress. */
  static void fill(ByteStore store, String prefix, int count) {
    Random random = new Random(count);
    for (int i = 0; i < count; i++) {
      put(store, prefix + (100_000 + i), Long.toHexString(random.nextLong()));
    }
  }

  static Map<String, String> contents(ByteStore store) {
    Map<String, String> contents = new TreeMap<>();
    for (ByteStore.Entry entry : store.scan(FIRST, PAST_LAST, Integer.MAX_VALUE)) {
      contents.put(new String(entry.key(), UTF_8), new String(entry.value(), UTF_8));
    }
    return contents;
  }

  /** What a new process would find in a store. */
  static Map<String, String> restored(MemoryStorage storage, Path scratch, String name) {
    try (TestJob job = new TestJob(storage.copy(), scratch)) {
      return contents(job.open(name));
    }
  }

  VersionedStore open(String name) {
    return open(name, ALL);
  }

  VersionedStore open(String name, KeyGroupRange range) {
    VersionedStore store = stores.open(name, range, versions());
    open.add(store);
    return store;
  }

  void closeStores() {
    open.forEach(VersionedStore::close);
    open.clear();
  }

  long nextEpoch() {
    return checkpoint.latest().map(Commit::epoch).orElse(0L) + 2;
  }

  List<StoreChanges> seal() {
    return open.stream().map(store -> store.seal(nextEpoch())).toList();
  }

  void commit() {
    commit(seal());
  }

  void commit(List<StoreChanges> changes) {
    checkpoint.commit(nextEpoch(), changes, bytes("epoch " + nextEpoch()));
  }

  void runBackground() {
    while (!background.isEmpty()) {
      background.remove(0).run();
    }
  }

  void commitAndRunBackground() {
    commit();
    runBackground();
  }

  List<StoreVersion> versions() {
    return checkpoint.latest().map(Commit::stores).orElse(List.of());
  }

  StoreVersion version(int index) {
    return checkpoint.latest().orElseThrow().stores().get(index);
  }

  @Override
  public void close() {
    stores.close();
    checkpoint.close();
  }
}

package dev.strobe.runner.upgrade;

import dev.strobe.execution.epoch.JobRecord;
import dev.strobe.execution.letters.LetterStore;
import dev.strobe.execution.operator.MemoryAccount;
import dev.strobe.execution.operator.MemoryPool;
import dev.strobe.state.Checkpoint;
import dev.strobe.state.Commit;
import dev.strobe.state.KeyGroupRange;
import dev.strobe.state.StoreChanges;
import dev.strobe.state.StoreVersion;
import dev.strobe.state.Stores;
import dev.strobe.state.VersionedStore;
import dev.strobe.state.scratch.ScratchFolder;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A commit made outside a running job. It holds only the stores kept or finished here, and the dead
 * letters.
 */
public final class OfflineCommit implements AutoCloseable {
  /** The memory for RocksDB. Decoded state rows get the same amount again. */
  private static final long MEMORY_BYTES =
      Math.min(256 << 20, Runtime.getRuntime().maxMemory() / 8);

  private final Checkpoint checkpoint;
  private final long epoch;
  private final ScratchFolder scratch = ScratchFolder.create();
  private final MemoryPool memory = new MemoryPool(MEMORY_BYTES);
  private final List<StoreChanges> changes = new ArrayList<>();
  private final Stores stores;

  public OfflineCommit(Checkpoint checkpoint, long epoch) {
    this.checkpoint = checkpoint;
    this.epoch = epoch;
    this.stores = new Stores(checkpoint, scratch.path(), MEMORY_BYTES);
  }

  public long epoch() {
    return epoch;
  }

  public MemoryAccount openAccount() {
    return memory.openAccount();
  }

  public void keep(StoreVersion version) {
    changes.add(StoreChanges.keeping(version));
  }

  public VersionedStore open(String name, KeyGroupRange range, List<StoreVersion> versions) {
    return stores.open(name, range, versions);
  }

  public void finish(VersionedStore store) {
    changes.add(store.seal(epoch));
    store.close();
  }

  public void commit(JobRecord record) {
    commit(record, null);
  }

  void commit(JobRecord record, @Nullable Commit fallback) {
    if (changes.stream().noneMatch(store -> store.name().equals(LetterStore.NAME))) {
      checkpoint.latest().ifPresent(last -> last.storesNamed(LetterStore.NAME).forEach(this::keep));
    }
    checkpoint.commit(epoch, changes, record.encode(), fallback);
  }

  @Override
  public void close() {
    try (scratch) {
      stores.close();
    }
  }
}

package dev.strobe.state;

import dev.strobe.state.rocksdb.KeyValueStoreFactory;
import java.io.Serializable;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Opens one job's stores in one process, and holds what they share. Thread-safe. */
public final class Stores implements AutoCloseable {
  private final @Nullable DataFiles checkpoint;
  private final KeyValueStoreFactory factory;
  private final Set<LocalStore> open = ConcurrentHashMap.newKeySet();
  private final Replica.@Nullable Loan warm;
  private boolean closed;

  /**
   * Creates no file and loads no native code until a store outgrows the heap.
   *
   * @param scratchFolder where working copies go; nothing there is needed after a restart
   * @param memoryBytes the native memory for all stores' block cache and memtables together
   */
  public Stores(Checkpoint checkpoint, Path scratchFolder, long memoryBytes) {
    this(checkpoint, scratchFolder, memoryBytes, null);
  }

  /**
   * Stores that take over a replica's copies as they are opened, and share its memory budget in
   * place of {@code memoryBytes}. A replica that is null or closed makes no difference.
   */
  public Stores(
      Checkpoint checkpoint, Path scratchFolder, long memoryBytes, @Nullable Replica replica) {
    this(dataOf(checkpoint), scratchFolder, memoryBytes, replica);
  }

  /** For a process that is not the checkpoint's owner. */
  public Stores(SharedCheckpoint checkpoint, Path scratchFolder, long memoryBytes) {
    this(checkpoint, scratchFolder, memoryBytes, null);
  }

  /** For a process that is not the checkpoint's owner, and may have a replica. */
  public Stores(
      SharedCheckpoint checkpoint,
      Path scratchFolder,
      long memoryBytes,
      @Nullable Replica replica) {
    this(checkpoint.data(), scratchFolder, memoryBytes, replica);
  }

  private Stores(
      @Nullable DataFiles checkpoint,
      Path scratchFolder,
      long memoryBytes,
      @Nullable Replica replica) {
    this.checkpoint = checkpoint;
    boolean compacts = checkpoint == null || checkpoint.settings().compacts();
    warm = replica == null || checkpoint == null ? null : replica.lend(checkpoint.files());
    factory =
        warm == null
            ? new KeyValueStoreFactory(scratchFolder, memoryBytes, compacts)
            : warm.factory().withScratchIn(scratchFolder);
  }

  private static @Nullable DataFiles dataOf(Checkpoint checkpoint) {
    if (checkpoint instanceof DurableCheckpoint durable) {
      return durable.data();
    }
    if (checkpoint.isDurable()) {
      throw new IllegalArgumentException(
          "A durable checkpoint must come from CheckpointFactory.open");
    }
    return null;
  }

  public boolean areDurable() {
    return checkpoint != null;
  }

  /**
   * Opens a store and restores it on the calling thread, so that tasks restore in parallel.
   *
   * @param restoreFrom versions from the latest commit; the store gets the entries in its range
   *     from those with its name
   * @throws CheckpointException if a file is missing or damaged
   * @throws OwnershipLostException if that is because another process has taken over
   */
  public VersionedStore open(String name, KeyGroupRange range, List<StoreVersion> restoreFrom) {
    List<StoreVersion> versions = StoreVersion.sourcesOf(name, range, restoreFrom);
    if (checkpoint == null) {
      if (!versions.stream().allMatch(StoreVersion::isEmpty)) {
        throw new IllegalArgumentException("Cannot restore '" + name + "' without its checkpoint");
      }
      return register(name, range);
    }
    LocalStore store = register(name, range);
    try {
      WorkingCopy copy = warm == null ? null : warm.take(name, range, versions);
      store.restore(checkpoint, versions, copy == null ? new WorkingCopy(range, factory) : copy);
      store.takeQueries();
      return store;
    } catch (RuntimeException e) {
      store.close();
      throw e instanceof CheckpointException failure
          ? checkpoint.restoreAdvice().apply(failure)
          : e;
    }
  }

  /** Asks the open, durable stores. It blocks while a task is in a call to one of them. */
  public <T extends Serializable> List<StoreQuery.Answer<T>> answer(StoreQuery<T> query) {
    return open.stream().flatMap(store -> store.answer(query).stream()).toList();
  }

  /** A path for a working file of the caller's own. The file is deleted when the stores close. */
  public Path newScratchPath() {
    return factory.scratch().newPath("spill");
  }

  /** Closes any store that is still open, frees native memory and deletes the scratch files. */
  @Override
  public synchronized void close() {
    if (!closed) {
      closed = true;
      open.forEach(LocalStore::close);
      factory.close();
      if (warm != null) {
        warm.close();
      }
    }
  }

  /** See {@link Replica#beside}. */
  synchronized Replica newReplica(Path scratchFolder) {
    if (checkpoint == null || closed) {
      throw new IllegalStateException("A replica needs open stores with a durable checkpoint");
    }
    return new Replica(checkpoint.files(), factory.withScratchIn(scratchFolder), () -> {});
  }

  private synchronized LocalStore register(String name, KeyGroupRange range) {
    if (closed) {
      throw new IllegalStateException("Cannot open '" + name + "': the job's stores are closed");
    }
    LocalStore store = new LocalStore(name, range, factory, open::remove);
    open.add(store);
    return store;
  }
}

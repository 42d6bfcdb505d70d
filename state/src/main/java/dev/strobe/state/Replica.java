package dev.strobe.state;

import dev.strobe.state.format.Section;
import dev.strobe.state.rocksdb.KeyValueStoreFactory;
import java.io.Serializable;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * Warm copies of a checkpoint's stores, which follow its commits so that a job can start without a
 * restore. It holds no claim, starts no thread, and writes only a pin while it is far behind.
 *
 * <pre>{@code
 * Replica replica = Replica.open(location, scratchFolder, storeBytes);
 * while (waiting) {
 *   replica.follow(newestCommit.stores());
 * }
 * Stores stores = new Stores(checkpoint, otherScratchFolder, storeBytes, replica);
 * // Tasks open their stores as ever. After the first commit, or at any later time:
 * replica.close();
 * }</pre>
 *
 * <p>A replica is only a cache. {@link Stores#open} takes over the copy with its range, replays on
 * its own thread what that copy lacks, and restores as usual if the copy is absent or does not lead
 * to the versions asked for. So no result depends on which commits the replica saw, or on whether
 * they counted. A copy is also found after its store was renamed.
 *
 * <p>To prepare a rescale, give {@link #follow(List, List)} the new ranges. The first call cuts the
 * copies, which takes seconds for millions of entries. Go on calling it with the newest commit
 * until a call is quick, and then stop the job and make the new {@link Stores}. Their first commit
 * holds only what has changed since.
 *
 * <p>Thread-safe. The scratch folder must stay until the replica and all {@link Stores} that were
 * given it are closed, so it must not be in a folder that an earlier attempt deletes.
 */
public final class Replica implements AutoCloseable {
  /** A store that a task will open. */
  public record Target(String name, KeyGroupRange range) implements Serializable {}

  private static final Duration RETRY_TIMEOUT = Duration.ofSeconds(5);

  private final CheckpointFiles files;
  private final KeyValueStoreFactory factory;
  private final Runnable closeStorage;
  private final ReplicaPin pin;

  /** Guards the copies and the pin, and is held during {@link #follow}. */
  private final Object work = new Object();

  private final Map<Target, WorkingCopy> copies = new LinkedHashMap<>();
  private final AtomicInteger loans = new AtomicInteger();
  private final AtomicInteger rebuilds = new AtomicInteger();
  private volatile boolean closed;

  /** The replica itself and its loans. The last of them frees the memory and the scratch folder. */
  private int factoryUsers = 1;

  Replica(CheckpointFiles files, KeyValueStoreFactory factory, Runnable closeStorage) {
    this.files = new CheckpointFiles(files.storage(), files.sleeper(), RETRY_TIMEOUT);
    this.factory = factory;
    this.closeStorage = closeStorage;
    pin = new ReplicaPin(this.files);
  }

  /**
   * A replica of the checkpoint at a folder path or URI, which need not exist yet.
   *
   * @param memoryBytes as for {@link Stores}. The stores that take it over keep this budget.
   */
  public static Replica open(String location, Path scratchFolder, long memoryBytes) {
    return open(
        Locations.storageToReadAt(location),
        CheckpointSettings.defaults(),
        scratchFolder,
        memoryBytes);
  }

  /** Like {@link #open(String, Path, long)}. The replica closes the storage. */
  public static Replica open(
      CheckpointStorage storage,
      CheckpointSettings settings,
      Path scratchFolder,
      long memoryBytes) {
    CheckpointStorage limited =
        settings.threads().withTimeLimit(storage, settings.storageTimeout());
    return new Replica(
        new CheckpointFiles(limited, settings.sleeper(), RETRY_TIMEOUT),
        new KeyValueStoreFactory(scratchFolder, memoryBytes, settings.compacts()),
        limited::close);
  }

  /** The system properties that another process needs to reach the location as this one does. */
  public static Map<String, String> propertiesFor(String location) {
    CheckpointStorage storage = Locations.storageToReadAt(location);
    try {
      return storage.properties();
    } finally {
      storage.close();
    }
  }

  /** A replica on an executor. It can follow until the checkpoint is closed, and outlives it. */
  public static Replica open(SharedCheckpoint checkpoint, Path scratchFolder, long memoryBytes) {
    DataFiles data = checkpoint.data();
    return new Replica(
        data.files(),
        new KeyValueStoreFactory(scratchFolder, memoryBytes, data.settings().compacts()),
        () -> {});
  }

  /**
   * A replica in a process that is running the job. It shares the memory budget of the running
   * stores, which must be durable, and outlives them. It can follow until their checkpoint closes.
   */
  public static Replica beside(Stores running, Path scratchFolder) {
    return running.newReplica(scratchFolder);
  }

  /**
   * Sets how much one {@link #follow} may read before it places a pin, in place of a megabyte. A
   * pin's name is random, so a simulation that must repeat its paths gives {@link Long#MAX_VALUE}.
   */
  public void pinAfter(long bytes) {
    pin.setThreshold(bytes);
  }

  /** Follows every store of a commit, with the range that it has there. */
  public boolean follow(List<StoreVersion> versions) {
    return follow(
        versions, versions.stream().map(store -> new Target(store.name(), store.range())).toList());
  }

  /**
   * Brings the copies to a commit, on the calling thread, and deletes all other copies.
   *
   * <p>Give the newest commit that is known, and skip those before it. Call it a few times a
   * second, also while there is no new commit: that reads nothing, and lets the replica remove its
   * pin. A replica without a pin that pauses for over a second may have to rebuild. A first call,
   * or a rebuild, takes as long as a restore, so do not call it on a thread that watches a lease.
   *
   * @param versions the stores of the commit, or at least those that overlap the targets
   * @param targets the stores to hold, under the names that they have in this commit. Ranges of one
   *     name are cut fastest in their order.
   * @return whether all copies are at the commit. If not, a file was purged meanwhile, so call
   *     again with a newer commit; or the replica is closed, or open {@link Stores} have it.
   * @throws CheckpointException if a file is damaged, storage fails for 5 s, or the thread is
   *     interrupted. The replica stays usable, as after any other exception.
   */
  public boolean follow(List<StoreVersion> versions, List<Target> targets) {
    synchronized (work) {
      if (!mayFollow()) {
        return false;
      }
      assignCopies(versions, targets);
      pin.begin(versions);
      try (StoreReads reads = new StoreReads(files, new Progress())) {
        for (Map.Entry<Target, WorkingCopy> entry : copies.entrySet()) {
          if (!mayFollow()) {
            return false;
          }
          WorkingCopy copy = entry.getValue();
          int before = copy.rebuilds();
          copy.advanceTo(sourcesOf(entry.getKey(), versions), reads);
          rebuilds.addAndGet(copy.rebuilds() - before);
        }
        return true;
      } catch (CancellationException e) {
        return false;
      } catch (CheckpointException e) {
        if (e.getCause() instanceof NoSuchFileException) {
          return false;
        }
        throw e;
      } finally {
        pin.end();
      }
    }
  }

  /** How often {@link #follow} has filled a copy from nothing. It does not wait for that method. */
  public int rebuilds() {
    return rebuilds.get();
  }

  /**
   * Ends a {@link #follow} that is under way, and deletes the pin and the copies that no store has
   * taken over. Stores that have taken copies over are not affected. Safe to repeat.
   */
  @Override
  public void close() {
    synchronized (this) {
      if (closed) {
        return;
      }
      closed = true;
    }
    synchronized (work) {
      copies.values().forEach(WorkingCopy::close);
      copies.clear();
      pin.remove(files);
    }
    closeStorage.run();
    releaseFactory();
  }

  /** Stops following until the loan is closed. Returns null if the replica is closed. */
  synchronized @Nullable Loan lend(CheckpointFiles borrowersFiles) {
    if (closed) {
      return null;
    }
    factoryUsers++;
    loans.incrementAndGet();
    return new Loan(borrowersFiles);
  }

  private synchronized void releaseFactory() {
    if (--factoryUsers == 0) {
      factory.close();
    }
  }

  private boolean mayFollow() {
    return !closed && loans.get() == 0;
  }

  private void assignCopies(List<StoreVersion> versions, List<Target> targets) {
    Map<Target, WorkingCopy> assigned = new LinkedHashMap<>();
    for (Target target : targets.stream().distinct().toList()) {
      WorkingCopy copy = removeCopyFor(target, sourcesOf(target, versions));
      assigned.put(target, copy == null ? new WorkingCopy(target.range(), factory) : copy);
    }
    copies.values().forEach(WorkingCopy::close);
    copies.clear();
    copies.putAll(assigned);
  }

  /** Prefers a copy that is known to lead to the versions, since an upgrade may rename stores. */
  private @Nullable WorkingCopy removeCopyFor(Target target, List<StoreVersion> sources) {
    WorkingCopy named = copies.get(target);
    if (named == null || !named.leadsTo(sources)) {
      for (Target other : new ArrayList<>(copies.keySet())) {
        WorkingCopy copy = copies.get(other);
        if (copy != null && copy.range().equals(target.range()) && copy.leadsTo(sources)) {
          return copies.remove(other);
        }
      }
    }
    return copies.remove(target);
  }

  private static List<StoreVersion> sourcesOf(Target target, List<StoreVersion> versions) {
    return StoreVersion.sourcesOf(target.name(), target.range(), versions);
  }

  /** One {@link Stores}' right to take copies over. */
  final class Loan implements AutoCloseable {
    private final CheckpointFiles borrowersFiles;

    private Loan(CheckpointFiles borrowersFiles) {
      this.borrowersFiles = borrowersFiles;
    }

    KeyValueStoreFactory factory() {
      return factory;
    }

    /** Waits for the copy that is being followed, since a restore would take no less time. */
    @Nullable WorkingCopy take(String name, KeyGroupRange range, List<StoreVersion> sources) {
      synchronized (work) {
        pin.remove(borrowersFiles);
        return removeCopyFor(new Target(name, range), sources);
      }
    }

    @Override
    public void close() {
      loans.decrementAndGet();
      releaseFactory();
    }
  }

  private final class Progress implements StoreReads.Observer {
    @Override
    public void rebuilding(List<StoreVersion> versions) {
      pin.rebuilding(versions);
    }

    @Override
    public void reading(Section section) {
      working();
      pin.reading(section);
    }

    @Override
    public void working() {
      if (closed) {
        throw new CancellationException("The replica is closed");
      }
      pin.keep();
    }
  }
}

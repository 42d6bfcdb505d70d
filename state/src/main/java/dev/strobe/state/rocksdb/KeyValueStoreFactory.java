package dev.strobe.state.rocksdb;

import dev.strobe.state.scratch.ScratchFolder;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.rocksdb.NativeLibraryLoader;
import org.rocksdb.RocksDB;

/** Makes stores that share one scratch folder and one memory budget. Thread-safe. */
public final class KeyValueStoreFactory implements AutoCloseable {
  /** One budget of native memory, which is freed when the last factory that uses it closes. */
  private static final class Budget {
    private final long bytes;
    private final boolean compacts;
    private int users;
    private @Nullable RocksSettings rocks;

    Budget(long bytes, boolean compacts) {
      if (bytes <= 0) {
        throw new IllegalArgumentException("State needs some memory, not " + bytes + " bytes");
      }
      this.bytes = bytes;
      this.compacts = compacts;
    }

    synchronized void join() {
      users++;
    }

    synchronized void leave() {
      if (--users == 0 && rocks != null) {
        rocks.close();
      }
    }

    synchronized RocksSettings rocks() {
      if (rocks == null) {
        loadLibrary();
        rocks = new RocksSettings(bytes, compacts);
      }
      return rocks;
    }
  }

  private final ScratchFolder scratch;
  private final Budget budget;
  private boolean closed;

  public KeyValueStoreFactory(Path scratchFolder, long memoryBytes, boolean compacts) {
    this(scratchFolder, new Budget(memoryBytes, compacts));
  }

  private KeyValueStoreFactory(Path scratchFolder, Budget budget) {
    this.scratch = new ScratchFolder(scratchFolder);
    this.budget = budget;
    budget.join();
  }

  /** A factory that shares this open one's memory budget, and may outlive it. */
  public KeyValueStoreFactory withScratchIn(Path scratchFolder) {
    return new KeyValueStoreFactory(scratchFolder, budget);
  }

  public ScratchFolder scratch() {
    return scratch;
  }

  /** The heap that one buffer of one store may take. It is small, since stores may be many. */
  public int heapBytesPerBuffer() {
    return (int) Math.max(4 << 10, Math.min(budget.bytes / 256, 2 << 20));
  }

  public KeyValueStore empty() {
    return new KeyValueStore(this, null);
  }

  /**
   * Opens a store on copies of the files of a {@link KeyValueStore#capture}. It takes over the
   * folder.
   */
  public KeyValueStore fromFiles(Path folder, Set<String> names) {
    RocksFiles.prepareToOpen(folder, names);
    return new KeyValueStore(this, new RocksDatabase(rocks(), folder));
  }

  public SstWriter newSstWriter(Path file, boolean compresses) {
    return new SstWriter(rocks(), file, compresses);
  }

  /**
   * Moves SST files into a new folder, as the files of a {@link KeyValueStore#capture}.
   *
   * @param sorted in the order of their keys, which do not overlap
   * @return the files' new names in the same order, and then the manifest's
   */
  public List<String> assemble(List<Path> sorted, Path folder) {
    try (RocksDatabase database = newDatabase()) {
      List<String> names = new ArrayList<>(database.ingest(sorted));
      database.capture(folder).stream()
          .filter(name -> !names.contains(name))
          .toList()
          .forEach(names::add);
      if (names.size() != sorted.size() + 1) {
        throw new IllegalStateException(
            "RocksDB made %s of %d files".formatted(names, sorted.size()));
      }
      return names;
    }
  }

  RocksDatabase newDatabase() {
    return new RocksDatabase(rocks(), scratch.newFolder("rocksdb"));
  }

  /** Every store must be closed first. */
  @Override
  public synchronized void close() {
    if (!closed) {
      closed = true;
      budget.leave();
      scratch.close();
    }
  }

  private RocksSettings rocks() {
    return budget.rocks();
  }

  /**
   * If loading fails within {@link RocksDB#loadLibrary}, every later call of that waits for ever.
   * So the part that can fail is done first.
   */
  private static void loadLibrary() {
    String folder = System.getenv("ROCKSDB_SHAREDLIB_DIR");
    try {
      NativeLibraryLoader.getInstance().loadLibrary(folder);
    } catch (IOException | RuntimeException | UnsatisfiedLinkError e) {
      throw new IllegalStateException(
          "State has outgrown the heap, and RocksDB's native library cannot be loaded from %s. If that folder is full or mounted noexec, set the environment variable ROCKSDB_SHAREDLIB_DIR to another, or set -Djava.io.tmpdir. (%s)"
              .formatted(
                  folder == null ? System.getProperty("java.io.tmpdir") : folder, e.getMessage()),
          e);
    }
    RocksDB.loadLibrary();
  }
}

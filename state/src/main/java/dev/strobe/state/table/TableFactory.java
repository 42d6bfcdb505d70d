package dev.strobe.state.table;

import java.nio.file.Path;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.rocksdb.RocksDB;

/** Makes tables that share one scratch folder and one memory budget. Thread-safe. */
public final class TableFactory implements AutoCloseable {
  private final ScratchFolder scratch;
  private final long memoryBytes;
  private final boolean compacts;
  private @Nullable RocksSettings rocks;

  public TableFactory(Path scratchFolder, long memoryBytes, boolean compacts) {
    if (memoryBytes <= 0) {
      throw new IllegalArgumentException("State needs some memory, not " + memoryBytes + " bytes");
    }
    this.scratch = new ScratchFolder(scratchFolder);
    this.memoryBytes = memoryBytes;
    this.compacts = compacts;
  }

  public ScratchFolder scratch() {
    return scratch;
  }

  /** The heap that one buffer of one store may take. It is small, since stores may be many. */
  public int heapBytesPerBuffer() {
    return (int) Math.max(4 << 10, Math.min(memoryBytes / 256, 2 << 20));
  }

  public Table empty() {
    return new Table(this, null);
  }

  /** Opens a table on copies of the files of a {@link Table#capture}. It takes over the folder. */
  public Table fromFiles(Path folder, Set<String> names) {
    RocksFiles.prepareToOpen(folder, names);
    return new Table(this, new RocksTable(rocks(), folder));
  }

  RocksTable newRocksTable() {
    return new RocksTable(rocks(), scratch.newFolder("table"));
  }

  /** Every table must be closed first. */
  @Override
  public synchronized void close() {
    if (rocks != null) {
      rocks.close();
    }
    scratch.close();
  }

  private synchronized RocksSettings rocks() {
    if (rocks == null) {
      RocksDB.loadLibrary();
      rocks = new RocksSettings(memoryBytes, compacts);
    }
    return rocks;
  }
}

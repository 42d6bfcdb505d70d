package dev.strobe.state.rocksdb;

import dev.strobe.state.scratch.ScratchFolder;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.rocksdb.IngestExternalFileOptions;
import org.rocksdb.LiveFileMetaData;
import org.rocksdb.ReadOptions;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;
import org.rocksdb.Slice;
import org.rocksdb.WriteBatch;

/** One RocksDB database. Only {@link #capture} may be called by a thread other than the owner. */
final class RocksDatabase implements AutoCloseable {
  private final RocksSettings settings;
  private final Path folder;
  private final RocksDB db;
  private boolean lastGetMissed;
  private boolean closed;

  RocksDatabase(RocksSettings settings, Path folder) {
    this.settings = settings;
    this.folder = folder;
    try {
      db = RocksDB.open(settings.options(), folder.toString());
    } catch (RocksDBException e) {
      throw failure("open", e);
    }
  }

  /** The stored bytes, as {@link RocksBatch} describes them. */
  byte @Nullable [] get(byte[] key) {
    // A miss in get() throws and catches a C++ exception, which doubles its cost. Asking the
    // filters first avoids that but slows down a hit, so it is done only after a miss.
    if (lastGetMissed && !db.keyMayExist(key, null)) {
      return null;
    }
    try {
      byte[] stored = db.get(key);
      lastGetMissed = stored == null;
      return stored;
    } catch (RocksDBException e) {
      throw failure("read", e);
    }
  }

  void write(RocksBatch batch) {
    try (WriteBatch nativeBatch = batch.toNative()) {
      db.write(settings.writeOptions(), nativeBatch);
    } catch (RocksDBException e) {
      throw failure("write", e);
    }
  }

  void deleteRange(byte[] from, byte[] to) {
    try {
      db.deleteRange(settings.writeOptions(), from, to);
    } catch (RocksDBException e) {
      throw failure("write", e);
    }
  }

  /** Takes over SST files, and returns the names of all its SST files by their first keys. */
  List<String> ingest(List<Path> files) {
    try (IngestExternalFileOptions options = new IngestExternalFileOptions()) {
      // The files may have been uploaded already, so they must not change.
      options.setMoveFiles(true).setWriteGlobalSeqno(false);
      db.ingestExternalFile(files.stream().map(Path::toString).toList(), options);
    } catch (RocksDBException e) {
      throw failure("write", e);
    }
    return db.getLiveFilesMetaData().stream()
        .sorted(Comparator.comparing(LiveFileMetaData::smallestKey, Arrays::compareUnsigned))
        .map(file -> String.valueOf(Path.of(file.fileName()).getFileName()))
        .toList();
  }

  /** A cursor over {@code [from, to)}, or from {@code from} to the end. */
  Cursor cursor(byte[] from, byte @Nullable [] to) {
    return new Cursor(from, to);
  }

  /** Flushes the memtable, links the files into a new folder, and returns those that matter. */
  synchronized List<String> capture(Path target) {
    if (closed) {
      throw new IllegalStateException("The database in " + folder + " is closed");
    }
    try (org.rocksdb.Checkpoint checkpoint = org.rocksdb.Checkpoint.create(db)) {
      checkpoint.createCheckpoint(target.toString());
      return RocksFiles.neededIn(target);
    } catch (RocksDBException | IOException e) {
      throw failure("snapshot", e);
    }
  }

  /** Waits for a capture in progress, and deletes the database. */
  @Override
  public synchronized void close() {
    closed = true;
    db.close();
    ScratchFolder.delete(folder);
  }

  private UncheckedIOException failure(String verb, Exception cause) {
    return new UncheckedIOException(
        "Cannot %s the local state in %s: %s".formatted(verb, folder, cause.getMessage()),
        new IOException(cause));
  }

  final class Cursor implements AutoCloseable {
    private final ReadOptions options = new ReadOptions();
    private final @Nullable Slice upperBound;
    private final RocksIterator iterator;

    private Cursor(byte[] from, byte @Nullable [] to) {
      // Without a bound RocksDB would wade through the tombstones past the end of the range.
      upperBound = to == null ? null : new Slice(to);
      if (upperBound != null) {
        options.setIterateUpperBound(upperBound);
      }
      iterator = db.newIterator(options);
      iterator.seek(from);
    }

    /** The key at the cursor, or null at the end. */
    byte @Nullable [] key() {
      if (iterator.isValid()) {
        return iterator.key();
      }
      try {
        iterator.status();
        return null;
      } catch (RocksDBException e) {
        throw failure("read", e);
      }
    }

    KeyValue entry(byte[] key) {
      return RocksBatch.entryOf(key, iterator.value());
    }

    /** Moves on, and returns the new {@link #key}. */
    byte @Nullable [] next() {
      iterator.next();
      return key();
    }

    @Override
    public void close() {
      iterator.close();
      options.close();
      if (upperBound != null) {
        upperBound.close();
      }
    }
  }
}

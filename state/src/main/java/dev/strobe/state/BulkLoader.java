package dev.strobe.state;

import dev.strobe.state.format.Content;
import dev.strobe.state.format.FileKind;
import dev.strobe.state.format.Section;
import dev.strobe.state.rocksdb.KeyValue;
import dev.strobe.state.rocksdb.KeyValueStoreFactory;
import dev.strobe.state.rocksdb.RocksFiles;
import dev.strobe.state.rocksdb.SstWriter;
import dev.strobe.state.scratch.ScratchFolder;
import dev.strobe.state.sort.EntryCursor;
import dev.strobe.state.sort.ExternalSorter;
import dev.strobe.state.sort.SortResult;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Fills new stores from many threads, faster than puts would. It sorts the entries in bounded
 * memory and writes each store's snapshot directly, so that nothing is compacted, logged or
 * replayed. A small store becomes one changelog, as it would in a job.
 */
public final class BulkLoader implements AutoCloseable {
  /**
   * The sizes that shape the result.
   *
   * @param bufferBytes the heap that each writer takes
   * @param smallStoreBytes the most heap that a store without a snapshot may take in a job
   * @param fileBytes the entries in one SST file
   */
  public record Sizes(int bufferBytes, long smallStoreBytes, long fileBytes) {
    public static Sizes withBuffer(int bufferBytes) {
      return new Sizes(bufferBytes, 2 << 20, 64 << 20);
    }
  }

  private static final int ENTRY_HEAP_BYTES = 96;
  private static final int CHANGELOG_HEAP_BYTES = 16 << 10;
  private static final long ROCKSDB_MEMORY_BYTES = 8 << 20;

  private final DataFiles data;
  private final Sizes sizes;
  private final KeyValueStoreFactory factory;
  private final List<NewStore> stores = new ArrayList<>();
  private final List<Writer> writers = new CopyOnWriteArrayList<>();
  private final AtomicLong storedBytes = new AtomicLong();
  private volatile long totalBytes;

  public BulkLoader(Checkpoint checkpoint, Path scratchFolder, Sizes sizes) {
    if (!(checkpoint instanceof DurableCheckpoint durable)) {
      throw new IllegalArgumentException("Loading state needs a durable checkpoint");
    }
    this.data = durable.data();
    this.sizes = sizes;
    this.factory = new KeyValueStoreFactory(scratchFolder, ROCKSDB_MEMORY_BYTES, false);
  }

  /** Declares a store, before the first writer is made. Stores are numbered from zero. */
  public int addStore(String name, KeyGroupRange range) {
    stores.add(new NewStore(stores.size(), name, range));
    return stores.size() - 1;
  }

  public Writer newWriter() {
    Writer writer = new Writer();
    writers.add(writer);
    return writer;
  }

  /** The bytes that were put, once {@link #finish} has begun. Any thread may ask. */
  public long totalBytes() {
    return totalBytes;
  }

  /** How many of the {@link #totalBytes} are stored. Any thread may ask. */
  public long storedBytes() {
    return storedBytes.get();
  }

  /**
   * Writes the stores' files, once all writers are done. The result must go into the checkpoint's
   * next commit, whose purge would otherwise take the files, and is valid until {@link #close}.
   *
   * @param runAll runs tasks on this many threads, and returns when all of them have succeeded
   * @throws IllegalStateException if a key was put with two different values
   */
  public List<StoreChanges> finish(int threads, Consumer<List<Runnable>> runAll) {
    totalBytes = stores.stream().mapToLong(NewStore::bytes).sum();
    List<SortResult> results = new CopyOnWriteArrayList<>();
    runAll.accept(
        writers.stream()
            .<Runnable>map(writer -> () -> results.add(writer.sorter.finish()))
            .toList());
    SortResult sorted = SortResult.merge(results);

    // A few parts for each thread keep all of them busy, however few the stores are.
    Map<Integer, List<byte[]>> cuts =
        sorted.cuts(Math.max(sizes.fileBytes() / 4, totalBytes / (4L * threads)));
    List<Runnable> tasks = new ArrayList<>();
    for (NewStore store : stores) {
      tasks.addAll(store.tasks(sorted, cuts.getOrDefault(store.number, List.of())));
    }
    runAll.accept(tasks);
    writers.forEach(writer -> writer.sorter.close());
    runAll.accept(stores.stream().<Runnable>map(store -> store::completeSnapshot).toList());
    return stores.stream().map(NewStore::changes).toList();
  }

  /** Deletes the scratch files. No writer or task may still be running. */
  @Override
  public void close() {
    try (factory) {
      writers.forEach(writer -> writer.sorter.close());
    }
  }

  private Section upload(Path file) {
    Content content = out -> Files.copy(file, out);
    return data.files().write(data.names().next(FileKind.SNAPSHOT), List.of(content)).get(0);
  }

  /** Takes the entries of one thread. */
  public final class Writer {
    private final ExternalSorter sorter =
        new ExternalSorter(factory.scratch(), sizes.bufferBytes());
    private final long[] bytes = new long[stores.size()];
    private final long[] entries = new long[stores.size()];

    private Writer() {}

    /** A store's key may be put again, by any writer, but only with the same value. */
    public void put(int store, int keyGroup, byte[] key, byte[] value) {
      if (!stores.get(store).range.contains(keyGroup)) {
        throw new IllegalArgumentException(
            "Key group " + keyGroup + " is outside " + stores.get(store));
      }
      sorter.add(store, key, keyGroup, value);
      bytes[store] += (long) key.length + value.length;
      entries[store]++;
    }
  }

  /** A store on its way from sorted entries to a changelog or a snapshot. */
  private final class NewStore {
    private final int number;
    private final String name;
    private final KeyGroupRange range;

    /** The SST files of each part, in the order of their keys. */
    private final List<List<Path>> parts = new ArrayList<>();

    private final Map<Path, Section> uploads = new ConcurrentHashMap<>();
    private final Map<String, Section> snapshot = new HashMap<>();
    private @Nullable Changelog changelog;

    NewStore(int number, String name, KeyGroupRange range) {
      this.number = number;
      this.name = name;
      this.range = range;
    }

    long bytes() {
      return writers.stream().mapToLong(writer -> writer.bytes[number]).sum();
    }

    List<Runnable> tasks(SortResult sorted, List<byte[]> cuts) {
      long entries = writers.stream().mapToLong(writer -> writer.entries[number]).sum();
      if (entries == 0) {
        return List.of();
      }
      if (bytes() + ENTRY_HEAP_BYTES * entries <= sizes.smallStoreBytes()) {
        return List.of(() -> writeChangelog(new DistinctEntries(sorted.read(number))));
      }
      List<Runnable> tasks = new ArrayList<>();
      for (int i = 0; i <= cuts.size(); i++) {
        byte[] from = i == 0 ? new byte[0] : cuts.get(i - 1);
        byte[] to = i == cuts.size() ? null : cuts.get(i);
        List<Path> files = new ArrayList<>();
        parts.add(files);
        tasks.add(() -> writeFiles(new DistinctEntries(sorted.read(number, from, to)), files));
      }
      return tasks;
    }

    /** Has RocksDB name the files and write their manifest. */
    void completeSnapshot() {
      List<Path> files = parts.stream().flatMap(List::stream).toList();
      if (files.isEmpty()) {
        return;
      }
      Path folder = factory.scratch().newPath("snapshot");
      Iterator<Path> inOrder = files.iterator();
      for (String rocksName : factory.assemble(files, folder)) {
        snapshot.put(
            rocksName,
            RocksFiles.isImmutable(rocksName)
                ? uploads.get(inOrder.next())
                : upload(folder.resolve(rocksName)));
      }
      ScratchFolder.delete(folder);
    }

    StoreChanges changes() {
      StoreChanges.Committed none = new StoreChanges.Committed(StoreVersion.empty(name, range));
      StoreChanges.Base base = new StoreChanges.Base(snapshot, List.of(), false);
      return new StoreChanges(none, 1, 0, base, 0, changelog);
    }

    @Override
    public String toString() {
      return "store '" + name + "' " + range;
    }

    private void writeChangelog(DistinctEntries entries) {
      Changelog log = new Changelog(factory.scratch(), CHANGELOG_HEAP_BYTES);
      for (KeyValue entry = entries.next(); entry != null; entry = entries.next()) {
        log.put(entry);
      }
      changelog = log;
      storedBytes.addAndGet(bytes());
    }

    private void writeFiles(DistinctEntries entries, List<Path> files) {
      boolean compresses = bytes() > SstWriter.UNCOMPRESSED_BYTES;
      KeyValue entry = entries.next();
      while (entry != null) {
        long bytes = 0;
        Path file = factory.scratch().newPath("sst");
        try (SstWriter out = factory.newSstWriter(file, compresses)) {
          for (; entry != null && bytes < sizes.fileBytes(); entry = entries.next()) {
            out.put(entry.keyGroup(), entry.key(), entry.value());
            bytes += (long) entry.key().length + entry.value().length;
          }
          out.finish();
        }
        files.add(file);
        uploads.put(file, upload(file));
        storedBytes.addAndGet(bytes);
      }
    }

    /** Skips repeated entries. Of two that differ, either could be the one that was meant. */
    private final class DistinctEntries {
      private final EntryCursor cursor;
      private @Nullable KeyValue last;

      DistinctEntries(EntryCursor cursor) {
        this.cursor = cursor;
      }

      @Nullable KeyValue next() {
        while (cursor.next()) {
          if (Thread.currentThread().isInterrupted()) {
            throw new CancellationException("Interrupted while loading " + NewStore.this);
          }
          KeyValue entry = new KeyValue(cursor.tag(), cursor.key(), cursor.value());
          if (last == null || !Arrays.equals(last.key(), entry.key())) {
            last = entry;
            return entry;
          }
          if (last.keyGroup() != entry.keyGroup() || !Arrays.equals(last.value(), entry.value())) {
            throw new IllegalStateException(
                "A key of the " + NewStore.this + " was given two different values");
          }
        }
        return null;
      }
    }
  }
}

package dev.strobe.state.rocksdb;

import dev.strobe.state.scratch.ScratchFolder;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.PriorityQueue;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Makes one store of chosen entries of several. The entries come in order, so a large result goes
 * straight into SST files, which is faster than puts and leaves nothing to compact.
 */
public final class StoreMerge {
  private static final int PAGE_ENTRIES = 4096;
  private static final int PAGE_BYTES = 1 << 20;
  private static final long FILE_BYTES = 32 << 20;

  private final KeyValueStoreFactory factory;
  private final List<KeyValueStore> sources;
  private final Predicate<KeyValue> chosen;
  private final PriorityQueue<Input> inputs =
      new PriorityQueue<>(
          Comparator.<Input, byte[]>comparing(
                  input -> input.page.getFirst().key(), Arrays::compareUnsigned)
              .thenComparingInt(input -> -input.number));
  private boolean metEqualKeys;

  /** Of entries with equal keys, that of the last source stays. */
  public StoreMerge(
      KeyValueStoreFactory factory, List<KeyValueStore> sources, Predicate<KeyValue> chosen) {
    this.factory = factory;
    this.sources = sources;
    this.chosen = chosen;
  }

  /** Calls {@code working} often, which may throw to end the merge. */
  public KeyValueStore run(Runnable working) {
    for (int i = 0; i < sources.size(); i++) {
      new Input(i, working).enqueue();
    }
    List<KeyValue> first = new ArrayList<>();
    long bytes = 0;
    while (bytes <= factory.heapBytesPerBuffer()) {
      KeyValue entry = next();
      if (entry == null) {
        KeyValueStore small = factory.empty();
        first.forEach(small::put);
        return small;
      }
      first.add(entry);
      bytes += KeyValueStore.sizeOf(entry.key(), entry);
    }
    Path folder = factory.scratch().newFolder("merge");
    try {
      return ingest(writeFiles(new ArrayDeque<>(first), folder));
    } finally {
      ScratchFolder.delete(folder);
    }
  }

  public boolean metEqualKeys() {
    return metEqualKeys;
  }

  private List<Path> writeFiles(Deque<KeyValue> first, Path folder) {
    List<Path> files = new ArrayList<>();
    KeyValue entry = first.poll();
    while (entry != null) {
      Path file = folder.resolve(files.size() + ".sst");
      boolean compresses = files.size() * FILE_BYTES > SstWriter.UNCOMPRESSED_BYTES;
      try (SstWriter out = factory.newSstWriter(file, compresses)) {
        for (long bytes = 0; entry != null && bytes < FILE_BYTES; ) {
          out.put(entry.keyGroup(), entry.key(), entry.value());
          bytes += (long) entry.key().length + entry.value().length;
          entry = first.isEmpty() ? next() : first.poll();
        }
        out.finish();
      }
      files.add(file);
    }
    return files;
  }

  private KeyValueStore ingest(List<Path> files) {
    RocksDatabase database = factory.newDatabase();
    try {
      database.ingest(files);
      return new KeyValueStore(factory, database);
    } catch (RuntimeException e) {
      database.close();
      throw e;
    }
  }

  private @Nullable KeyValue next() {
    if (inputs.isEmpty()) {
      return null;
    }
    KeyValue entry = inputs.remove().take();
    while (!inputs.isEmpty()
        && Arrays.equals(inputs.element().page.getFirst().key(), entry.key())) {
      inputs.remove().take();
      metEqualKeys = true;
    }
    return entry;
  }

  /** One source, read in pages. It is in the queue while it has entries left. */
  private final class Input {
    private final int number;
    private final Runnable working;
    private final Deque<KeyValue> page = new ArrayDeque<>();
    private byte @Nullable [] resumeAt = {};
    private int seenEntries;
    private long seenBytes;

    Input(int number, Runnable working) {
      this.number = number;
      this.working = working;
    }

    KeyValue take() {
      KeyValue entry = page.removeFirst();
      enqueue();
      return entry;
    }

    void enqueue() {
      while (page.isEmpty() && resumeAt != null) {
        working.run();
        byte[] from = resumeAt;
        resumeAt = null;
        seenEntries = 0;
        seenBytes = 0;
        sources.get(number).scanFrom(from, this::add);
      }
      if (!page.isEmpty()) {
        inputs.add(this);
      }
    }

    private boolean add(KeyValue entry) {
      if (seenEntries++ == PAGE_ENTRIES || seenBytes > PAGE_BYTES) {
        resumeAt = entry.key();
        return false;
      }
      seenBytes += (long) entry.key().length + entry.value().length;
      if (chosen.test(entry)) {
        page.add(entry);
      }
      return true;
    }
  }
}

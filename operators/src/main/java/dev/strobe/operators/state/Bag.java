package dev.strobe.operators.state;

import dev.strobe.operators.element.ByteSink;
import dev.strobe.operators.element.ByteSource;
import dev.strobe.operators.element.Codec;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An unordered collection of encoded values, to which one can append without reading.
 *
 * <pre>
 * in its row: varint runs, each a sized id, varint chunks and varlong bytes; then the sized tail
 * in {@link Overflow}: id, int chunk number: a chunk
 * </pre>
 *
 * A chunk and the tail are sized values back to back. Merging two bags joins their lists of runs.
 */
public final class Bag {
  private static final int CHUNK_BYTES = 64 * 1024;
  private static final int OWN_BYTES = 96;

  /** Chunks in the store, numbered from zero. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  record Run(byte[] id, int chunks, long bytes) {
    byte[] keyOf(int chunk) {
      return ByteBuffer.allocate(id.length + Integer.BYTES).put(id).putInt(chunk).array();
    }
  }

  /** A chunk in memory: the first {@code length} bytes of an array. Those bytes never change. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  record Chunk(byte[] bytes, int length) {}

  private final Overflow overflow;
  private final int keyGroup;
  private List<Run> runs = List.of();
  private List<Chunk> full = List.of();
  private long fullBytes;
  private @Nullable ByteSink tail;

  public Bag(Overflow overflow, int keyGroup) {
    this.overflow = overflow;
    this.keyGroup = keyGroup;
  }

  public static Bag read(ByteSource in, Overflow overflow, int keyGroup) {
    Bag bag = new Bag(overflow, keyGroup);
    for (int i = in.readVarInt(); i > 0; i--) {
      bag.runs = appended(bag.runs, new Run(in.readSized(), in.readVarInt(), in.readVarLong()));
    }
    int length = in.readLength();
    if (length > 0) {
      bag.tailFor(length).write(in.array(), in.take(length), length);
    }
    return bag;
  }

  public void write(ByteSink out) {
    if (unwrittenBytes() > Overflow.INLINE_BYTES || !full.isEmpty()) {
      moveToStore();
    }
    out.writeVarLong(runs.size());
    for (Run run : runs) {
      out.writeSized(run.id());
      out.writeVarLong(run.chunks());
      out.writeVarLong(run.bytes());
    }
    if (tail == null) {
      out.writeVarLong(0);
    } else {
      out.writeSized(tail.array(), 0, tail.size());
    }
  }

  /** Appends one encoded value. */
  public void add(byte[] value, int from, int length) {
    tailFor(length + 5).writeSized(value, from, length);
  }

  /**
   * Merges two bags, which must not be used again. The smaller bag is copied into the larger, so
   * that a growing session is not copied repeatedly.
   */
  public static Bag merge(Bag first, Bag second) {
    return first.heapBytes() >= second.heapBytes() ? first.absorb(second) : second.absorb(first);
  }

  /** Takes over the other bag's values; that bag must not be used again. Returns this one. */
  public Bag absorb(Bag other) {
    for (Run run : other.runs) {
      runs = appended(runs, run);
    }
    for (Chunk chunk : other.chunksInMemory()) {
      tailFor(chunk.length()).write(chunk.bytes(), 0, chunk.length());
    }
    return this;
  }

  /** Returns the current values. Later changes to the bag in this bundle do not affect them. */
  public <T> Iterable<T> values(Codec<T> codec) {
    return new BagContents<>(overflow.store(), List.copyOf(runs), chunksInMemory(), codec);
  }

  public void clear() {
    runs.forEach(run -> overflow.discard(run.id()));
    runs = List.of();
    forgetChunks();
  }

  /**
   * Chunks that were stored since the mark stay, unread, until they are overwritten or discarded.
   */
  public Undo mark() {
    List<Run> oldRuns = List.copyOf(runs);
    List<Chunk> oldFull = List.copyOf(full);
    long oldFullBytes = fullBytes;
    ByteSink oldTail = tail;
    int oldSize = tail == null ? 0 : tail.size();
    return () -> {
      runs = new ArrayList<>(oldRuns);
      full = new ArrayList<>(oldFull);
      fullBytes = oldFullBytes;
      tail = oldTail;
      if (oldTail != null) {
        oldTail.truncate(oldSize);
      }
    };
  }

  public boolean isEmpty() {
    return tail == null && full.isEmpty() && runs.isEmpty();
  }

  public long encodedBytes() {
    long bytes = unwrittenBytes();
    for (int i = 0; i < runs.size(); i++) {
      bytes += runs.get(i).bytes();
    }
    return bytes;
  }

  public long heapBytes() {
    return OWN_BYTES + 64L * runs.size() + fullBytes + (tail == null ? 0 : tail.array().length);
  }

  private ByteSink tailFor(int more) {
    if (tail != null && tail.size() + more > CHUNK_BYTES) {
      full = appended(full, new Chunk(tail.array(), tail.size()));
      fullBytes += tail.array().length;
      tail = null;
      if (fullBytes > Overflow.MAX_UNWRITTEN_BYTES) {
        moveToStore();
      }
    }
    if (tail == null) {
      // A bag that has filled one chunk will likely fill the next.
      tail = new ByteSink(Math.max(more + 16, full.isEmpty() ? 0 : CHUNK_BYTES + 16));
    }
    return tail;
  }

  private List<Chunk> chunksInMemory() {
    if (tail == null) {
      return List.copyOf(full);
    }
    Chunk last = new Chunk(tail.array(), tail.size());
    return full.isEmpty() ? List.of(last) : appended(new ArrayList<>(full), last);
  }

  private long unwrittenBytes() {
    return fullBytes + (tail == null ? 0 : tail.size());
  }

  private void moveToStore() {
    Run run =
        runs.isEmpty() ? new Run(overflow.newId(keyGroup), 0, 0) : runs.remove(runs.size() - 1);
    for (Chunk chunk : chunksInMemory()) {
      byte[] bytes = Arrays.copyOf(chunk.bytes(), chunk.length());
      overflow.store().put(keyGroup, run.keyOf(run.chunks()), bytes);
      run = new Run(run.id(), run.chunks() + 1, run.bytes() + bytes.length);
    }
    runs = appended(runs, run);
    forgetChunks();
  }

  private void forgetChunks() {
    full = List.of();
    fullBytes = 0;
    tail = null;
  }

  /**
   * Appends to a list. Most bags never need their lists, so each starts as the shared empty list.
   */
  private static <T> List<T> appended(List<T> list, T item) {
    List<T> grown = list.isEmpty() ? new ArrayList<>(2) : list;
    grown.add(item);
    return grown;
  }
}

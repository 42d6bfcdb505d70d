package dev.strobe.operators.sink;

import static java.util.Objects.requireNonNull;

import dev.strobe.execution.operator.MemoryAccount;
import dev.strobe.execution.operator.OperatorContext;
import dev.strobe.operators.element.ByteSink;
import dev.strobe.operators.element.ByteSource;
import dev.strobe.operators.element.Element;
import dev.strobe.operators.element.ElementCodec;
import dev.strobe.operators.element.ElementType;
import dev.strobe.operators.state.ElementBuffer;
import dev.strobe.operators.state.KeySpace;
import dev.strobe.operators.state.RangeScan;
import dev.strobe.state.ByteStore;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.UUID;
import java.util.function.Consumer;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.values.WindowingStrategy;
import org.joda.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * Stores a sink's output until it is delivered, and caches it on the heap while there is room.
 *
 * <pre>long epoch, string writer, int chunk, byte 1: long 0, elements</pre>
 *
 * The last byte of a key says that the writer was registered; format 1 lacks it. Values have the
 * form of an {@link ElementBuffer}'s, so upgrades and readers of state treat both alike. All
 * entries have one key group, so that a rescale keeps a writer's committables together.
 */
final class Outbox<T> {
  private static final int CHUNK_BYTES = 128 * 1024;

  /** Up to this much output is not worth moving into RocksDB, since it is delivered soon. */
  private static final long MAX_HEAP_BYTES = 128 << 20;

  private static final int PREFETCHED_CHUNKS = 32;

  private final OperatorContext context;
  private final ByteStore store;
  private final MemoryAccount memory;
  private final Coder<T> coder;
  private final ElementCodec<T> codec;
  private final String writer;
  private final Deque<Committable> sealed = new ArrayDeque<>();
  private final ByteSink chunk = new ByteSink();
  private Consumer<T> beforeCommittable = first -> {};
  private @Nullable Committable filling;
  private long bytes;
  private long storedChunks;

  Outbox(OperatorContext context, Coder<T> coder) {
    this.context = context;
    this.store = context.store();
    this.memory = context.memory();
    this.coder = coder;
    this.codec = newCodec();
    // The first key group comes first, so that one epoch's committables have a fixed order.
    this.writer =
        "%04x".formatted(context.keyGroups().start()) + UUID.randomUUID().toString().substring(4);
  }

  /** Returns the name of the writer of all new output. */
  String writer() {
    return writer;
  }

  /** Sets an action that gets each new committable's first element, before that is stored. */
  void beforeEachCommittable(Consumer<T> action) {
    beforeCommittable = action;
  }

  /** Only values are kept, so that a change of windows leaves the state as it is. */
  ElementCodec<T> newCodec() {
    return new ElementCodec<>(new ElementType<>(coder, WindowingStrategy.globalDefault()));
  }

  /** Returns a chunk's encoded elements, without its header. */
  static ByteSource open(byte[] chunk) {
    return new ByteSource(chunk, Long.BYTES, chunk.length);
  }

  void restore() {
    for (RangeScan scan = RangeScan.of(store, KeySpace.RECORDS.prefix()); scan.hasNext(); ) {
      ByteStore.Entry entry = scan.next();
      ByteSource key = new ByteSource(entry.key(), 1, entry.key().length);
      long epoch = key.readLong();
      String owner = key.readString();
      // An erasure may have removed any chunk, so the first need not have the number 0.
      key.readInt();
      Committable last = sealed.peekLast();
      if (last == null || last.epoch != epoch || !last.writer.equals(owner)) {
        sealed.add(new Committable(owner, epoch, key.hasMore()));
      }
      Committable.Chunk restored = new Committable.Chunk(entry.key(), null);
      restored.stored = true;
      storedChunks++;
      append(sealed.getLast(), restored, entry.value().length);
    }
  }

  void add(T value) {
    if (filling == null) {
      beforeCommittable.accept(value);
      filling = new Committable(writer, context.epochs().current(), context.epochs().isDurable());
    }
    if (chunk.size() == 0) {
      chunk.writeLong(0);
    }
    codec.write(Element.inGlobalWindow(value, Instant.EPOCH), chunk);
    if (chunk.size() >= CHUNK_BYTES) {
      endChunk(filling);
      if (memory.isOverdrawn()) {
        store.keepOnHeap(false);
        evict(filling);
        sealed.forEach(this::evict);
      }
    }
  }

  /** Closes the committable that is being filled, if any, and adds it to the coming commit. */
  void seal(int commitsNeeded) {
    Committable committable = filling;
    if (committable != null) {
      filling = null;
      endChunk(committable);
      if (context.epochs().isDurable()) {
        store.keepOnHeap(bytes <= MAX_HEAP_BYTES);
        committable.chunks.forEach(this::save);
      }
      committable.commitsNeeded = commitsNeeded;
      sealed.add(committable);
    }
  }

  /** Reopens the newest committable, which must be this writer's and must never have been sent. */
  void reopenNewest() {
    filling = sealed.removeLast();
  }

  /** Returns the closed committables, oldest first. */
  Deque<Committable> sealed() {
    return sealed;
  }

  boolean isEmpty() {
    return filling == null && sealed.isEmpty();
  }

  boolean isFilling() {
    return filling != null;
  }

  long fillingBytes() {
    return filling == null ? 0 : filling.bytes;
  }

  long bytes() {
    return bytes;
  }

  byte[] read(Committable.Chunk wanted) {
    byte[] cached = wanted.cached;
    return cached != null ? cached : requireNonNull(store.get(wanted.key));
  }

  /** Loads the first few megabytes onto the heap. Most committables are no larger. */
  void prefetch(List<Committable> committables) {
    for (Committable.Chunk next :
        Committable.chunksOf(committables).limit(PREFETCHED_CHUNKS).toList()) {
      if (next.cached == null) {
        byte[] content = read(next);
        next.cached = content;
        memory.add(content.length);
      }
    }
  }

  void removeOldest() {
    Committable committable = sealed.remove();
    bytes -= committable.bytes;
    committable.chunks.forEach(this::uncache);
    storedChunks -= committable.chunks.stream().filter(each -> each.stored).count();
    if (storedChunks == 0) {
      // Clearing drops the store's history, so the store never needs a snapshot.
      store.clear();
    } else {
      byte[] prefix = prefixOf(committable).toByteArray();
      store.deleteRange(prefix, RangeScan.endOf(prefix));
    }
  }

  private void endChunk(Committable committable) {
    if (chunk.size() > 0) {
      ByteSink key = prefixOf(committable);
      key.writeInt(committable.chunks.size());
      key.write(1);
      append(
          committable, new Committable.Chunk(key.toByteArray(), chunk.toByteArray()), chunk.size());
      memory.add(chunk.size());
      chunk.reset();
    }
  }

  private void append(Committable committable, Committable.Chunk next, int size) {
    committable.chunks.add(next);
    committable.bytes += size;
    bytes += size;
  }

  /** Evicts the last chunk first, and stops at the chunks that were evicted before. */
  private void evict(Committable committable) {
    for (int i = committable.chunks.size() - 1;
        i >= 0 && committable.chunks.get(i).cached != null;
        i--) {
      save(committable.chunks.get(i));
      uncache(committable.chunks.get(i));
    }
  }

  private void save(Committable.Chunk next) {
    if (!next.stored) {
      store.put(context.keyGroups().start(), next.key, requireNonNull(next.cached));
      next.stored = true;
      storedChunks++;
    }
  }

  private void uncache(Committable.Chunk old) {
    byte[] cached = old.cached;
    if (cached != null) {
      memory.add(-cached.length);
      old.cached = null;
    }
  }

  private static ByteSink prefixOf(Committable committable) {
    ByteSink key = KeySpace.RECORDS.newKey();
    key.writeLong(committable.epoch);
    key.writeString(committable.writer);
    return key;
  }
}

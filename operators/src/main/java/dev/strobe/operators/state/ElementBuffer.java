package dev.strobe.operators.state;

import static dev.strobe.execution.operator.Timestamps.END_OF_TIME;

import dev.strobe.execution.operator.MemoryAccount;
import dev.strobe.execution.operator.OperatorContext;
import dev.strobe.execution.operator.Receiver;
import dev.strobe.operators.element.ByteSink;
import dev.strobe.operators.element.ByteSource;
import dev.strobe.operators.element.Element;
import dev.strobe.operators.element.ElementCodec;
import dev.strobe.operators.element.ElementType;
import dev.strobe.operators.element.KeyEncoder;
import dev.strobe.operators.element.KeyHasher;
import dev.strobe.state.ByteStore;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Buffers elements in labelled queues. Each queue is released as a whole, in arrival order.
 *
 * <pre>sized label, unique id (see {@link UniqueIds}): long least timestamp, elements</pre>
 */
public final class ElementBuffer<T> {
  private static final int CHUNK_BYTES = 64 * 1024;

  private record Chunk(int keyGroup, ByteSink elements) {}

  /** A queue of elements. Its label identifies what the elements are waiting for. */
  public static final class Waiting {
    private final byte[] label;
    private final Deque<Chunk> chunks = new ArrayDeque<>();
    private final Map<Integer, Chunk> open = new HashMap<>();
    private @Nullable Chunk lastUsed;
    private byte @Nullable [] storedFrom;
    private long hold = END_OF_TIME - 1;

    private Waiting(byte[] label) {
      this.label = label;
    }

    public byte[] label() {
      return label;
    }
  }

  private final ByteStore store;
  private final MemoryAccount memory;
  private final UniqueIds ids;
  private final ElementCodec<T> codec;
  private final int ownKeyGroup;
  private final ToIntFunction<T> keyGroups;
  private final Set<Waiting> queues = new LinkedHashSet<>();
  private final CountedHolds holds = new CountedHolds();

  /** A keyed buffer stores elements by key group, so they follow their key's state in a rescale. */
  public ElementBuffer(OperatorContext context, ElementType<T> type, boolean keyed) {
    this(
        context.store(),
        context.memory(),
        new UniqueIds(context.epochs()),
        context.keyGroups().start(),
        type,
        keyed);
  }

  public ElementBuffer(
      ByteStore store,
      MemoryAccount memory,
      UniqueIds ids,
      int ownKeyGroup,
      ElementType<T> type,
      boolean keyed) {
    this.store = store;
    this.memory = memory;
    this.ids = ids;
    this.codec = new ElementCodec<>(type);
    this.ownKeyGroup = ownKeyGroup;
    if (keyed) {
      ToIntFunction<T> keyHash = KeyEncoder.keyHashOf(type.coder());
      this.keyGroups = value -> KeyHasher.keyGroupOf(keyHash.applyAsInt(value));
    } else {
      this.keyGroups = value -> ownKeyGroup;
    }
  }

  /** Finds the queues that the store holds, in the order of their labels. */
  public List<Waiting> restore() {
    Waiting queue = null;
    for (RangeScan scan = KeySpace.RECORDS.scan(store); scan.hasNext(); ) {
      ByteStore.Entry entry = scan.next();
      byte[] label = new ByteSource(entry.key(), 1, entry.key().length).readSized();
      if (queue == null || !Arrays.equals(queue.label, label)) {
        queue = newQueue(label);
        queue.storedFrom = entry.key();
      }
      holdAt(queue, new ByteSource(entry.value()).readLong());
    }
    return List.copyOf(queues);
  }

  public Waiting newQueue(byte[] label) {
    Waiting queue = new Waiting(label);
    queues.add(queue);
    holds.add(queue.hold);
    return queue;
  }

  public void add(Waiting queue, Element<T> element) {
    ByteSink elements = chunkFor(queue, keyGroups.applyAsInt(element.getValue())).elements();
    int capacity = elements.array().length;
    codec.write(element, elements);
    added(queue, element.getTimestamp().getMillis(), elements.array().length - capacity);
  }

  /** Adds an element as {@link ElementCodec} wrote it. Not for a keyed buffer. */
  public void addEncoded(Waiting queue, long timestamp, byte[] bytes, int from, int to) {
    ByteSink elements = chunkFor(queue, ownKeyGroup).elements();
    int capacity = elements.array().length;
    elements.write(bytes, from, to - from);
    added(queue, timestamp, elements.array().length - capacity);
  }

  private void added(Waiting queue, long timestamp, int grownBytes) {
    holdAt(queue, timestamp);
    memory.add(grownBytes);
    if (memory.isOverdrawn()) {
      save();
    }
  }

  /** Passes on the queue's oldest chunk, or drops the queue and returns false if it has none. */
  public boolean releaseSome(Waiting queue, Receiver<Element<T>> receiver) {
    ByteSource elements = takeOldest(queue);
    if (elements == null) {
      queues.remove(queue);
      holds.remove(queue.hold);
      return false;
    }
    while (elements.hasMore()) {
      receiver.accept(codec.read(elements));
    }
    return true;
  }

  /** The least timestamp in any queue. */
  public long hold() {
    return holds.earliest();
  }

  /** Moves all elements to the store. */
  public void save() {
    if (queues.isEmpty() && !store.isKnownEmpty()) {
      store.clear();
    }
    for (Waiting queue : queues) {
      for (Chunk chunk = takeChunk(queue); chunk != null; chunk = takeChunk(queue)) {
        ByteSink key = prefixOf(queue);
        ids.appendTo(key, chunk.keyGroup());
        ByteSink value = new ByteSink(Long.BYTES + chunk.elements().size());
        value.writeLong(queue.hold);
        value.write(chunk.elements().array(), 0, chunk.elements().size());
        store.put(chunk.keyGroup(), key.toByteArray(), value.array());
        if (queue.storedFrom == null) {
          queue.storedFrom = key.toByteArray();
        }
      }
    }
  }

  private Chunk chunkFor(Waiting queue, int keyGroup) {
    Chunk chunk = queue.lastUsed;
    if (chunk != null && chunk.keyGroup() == keyGroup && chunk.elements().size() < CHUNK_BYTES) {
      return chunk;
    }
    chunk = queue.open.get(keyGroup);
    if (chunk == null || chunk.elements().size() >= CHUNK_BYTES) {
      chunk = new Chunk(keyGroup, new ByteSink(chunk == null ? 128 : CHUNK_BYTES + 1024));
      memory.add(chunk.elements().array().length);
      queue.open.put(keyGroup, chunk);
      queue.chunks.add(chunk);
    }
    queue.lastUsed = chunk;
    return chunk;
  }

  private @Nullable ByteSource takeOldest(Waiting queue) {
    if (queue.storedFrom != null) {
      byte[] end = RangeScan.endOf(prefixOf(queue).toByteArray());
      for (ByteStore.Entry entry : store.scan(queue.storedFrom, end, 1)) {
        store.delete(entry.key());
        queue.storedFrom = RangeScan.after(entry.key());
        return new ByteSource(entry.value(), Long.BYTES, entry.value().length);
      }
      queue.storedFrom = null;
    }
    Chunk chunk = takeChunk(queue);
    return chunk == null
        ? null
        : new ByteSource(chunk.elements().array(), 0, chunk.elements().size());
  }

  private @Nullable Chunk takeChunk(Waiting queue) {
    Chunk chunk = queue.chunks.poll();
    if (chunk != null) {
      queue.open.remove(chunk.keyGroup(), chunk);
      queue.lastUsed = null;
      memory.add(-chunk.elements().array().length);
    }
    return chunk;
  }

  private void holdAt(Waiting queue, long timestamp) {
    if (timestamp < queue.hold) {
      holds.add(timestamp);
      holds.remove(queue.hold);
      queue.hold = timestamp;
    }
  }

  private static ByteSink prefixOf(Waiting queue) {
    ByteSink key = KeySpace.RECORDS.newKey();
    key.writeSized(queue.label);
    return key;
  }
}

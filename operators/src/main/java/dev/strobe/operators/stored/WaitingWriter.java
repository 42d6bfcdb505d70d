package dev.strobe.operators.stored;

import dev.strobe.execution.operator.MemoryAccount;
import dev.strobe.operators.element.Codec;
import dev.strobe.operators.element.Element;
import dev.strobe.operators.element.ElementType;
import dev.strobe.operators.state.ElementBuffer;
import dev.strobe.operators.state.TimeKeys;
import dev.strobe.operators.state.UniqueIds;
import dev.strobe.state.ByteStore;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import org.apache.beam.sdk.transforms.windowing.BoundedWindow;

/** Writes elements into the store of a step at which elements wait, outside a running job. */
public final class WaitingWriter<T> {
  private final ElementBuffer<T> buffer;
  private final Codec<BoundedWindow> windows;
  private final Map<ByteBuffer, ElementBuffer.Waiting> queues = new HashMap<>();

  /** Elements that are not keyed all go to one task, which keeps their order. */
  public WaitingWriter(
      ByteStore store, MemoryAccount memory, UniqueIds ids, ElementType<T> type, boolean keyed) {
    this.buffer = new ElementBuffer<>(store, memory, ids, 0, type, keyed);
    this.windows = Codec.of(type.windowCoder());
  }

  /** Adds an element that waits for the side inputs of each of its windows. */
  public void addByWindow(Element<T> element) {
    element.explodeInto(single -> add(windows.toBytes(single.window()), single));
  }

  /** Adds an element that is to leave before all that the job adds. Lower ranks leave first. */
  public void addInTurn(int rank, Element<T> element) {
    // A job's own queues are labelled with epochs, which are positive.
    add(TimeKeys.startOf(Long.MIN_VALUE + rank), element);
  }

  private void add(byte[] label, Element<T> element) {
    buffer.add(
        queues.computeIfAbsent(ByteBuffer.wrap(label), unused -> buffer.newQueue(label)), element);
  }

  public void finish() {
    // An empty buffer would clear the store, which other writers share.
    if (!queues.isEmpty()) {
      buffer.save();
    }
  }
}

package dev.strobe.operators.poison;

import dev.strobe.execution.operator.Cancellation;
import dev.strobe.execution.operator.OperatorContext;
import dev.strobe.execution.operator.Receiver;
import dev.strobe.execution.operator.SpillFile;
import dev.strobe.operators.copy.Copier;
import dev.strobe.operators.element.ByteSink;
import dev.strobe.operators.element.ByteSource;
import dev.strobe.operators.element.Codec;
import dev.strobe.operators.element.Element;
import dev.strobe.operators.element.ElementCodec;
import dev.strobe.operators.element.ElementType;
import dev.strobe.operators.element.SizeEstimator;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The output of careful calls, until they are known to have passed. Values that a {@link Copier}
 * does not take go through their coder, which also tries it, and a large output goes to a file.
 */
public final class HeldOutput {
  private static final int HEAP_BYTES = 1 << 20;
  private static final int ELEMENT_BYTES = 64;

  /** One output of a DoFn. */
  public static final class Port<T> {
    private final Copier<T> copier;
    private final Codec<T> values;
    private final ElementCodec<T> elements;
    private final Receiver<Element<T>> receiver;

    private Port(ElementType<T> type, Receiver<Element<T>> receiver, boolean mayBeEncoded) {
      this.copier = Copier.ofOutput(type.coder(), mayBeEncoded);
      this.values = Codec.of(type.coder());
      this.elements = new ElementCodec<>(type);
      this.receiver = receiver;
    }

    public Receiver<Element<T>> receiver() {
      return receiver;
    }

    public static <T> Port<T> of(ElementType<T> type, Receiver<Element<T>> receiver) {
      return new Port<>(type, receiver, true);
    }

    /** For a receiver that takes the values as objects, and never encodes them. */
    public static <T> Port<T> fused(ElementType<T> type, Receiver<Element<T>> receiver) {
      return new Port<>(type, receiver, false);
    }

    private void emitFrom(ByteSource in) {
      receiver.accept(elements.read(in));
    }
  }

  /** Without a copy, the element's value is one that no DoFn has seen. */
  private record Held<T>(Port<T> port, Element<T> element, @Nullable T copy) {
    void emit() {
      port.receiver()
          .accept(
              copy == null
                  ? element
                  : element.withValue(port.copier.choose(element.getValue(), copy)));
    }
  }

  private final OperatorContext context;
  private final List<Port<?>> ports;

  // In the order of output: these objects, then the file's chunks, then the encoded elements.
  private final List<Held<?>> copies = new ArrayList<>(2);
  private @Nullable SpillFile file;
  private @Nullable DataOutputStream chunks;
  private int chunkCount;
  private final ByteSink encoded = new ByteSink(0);

  private long copiedBytes;
  private @Nullable RuntimeException rejection;

  public HeldOutput(OperatorContext context, List<Port<?>> ports) {
    this.context = context;
    this.ports = ports;
  }

  public <T> void add(int index, Port<T> port, Element<T> element) {
    try {
      if (encoded.size() == 0 && file == null && copiedBytes <= HEAP_BYTES) {
        copies.add(hold(port, element));
        return;
      }
      encoded.writeVarLong(index);
      port.elements.write(element, encoded);
    } catch (RuntimeException e) {
      rejection = e;
      throw e;
    }
    if (encoded.size() > HEAP_BYTES / 2) {
      spill();
    }
  }

  private <T> Held<T> hold(Port<T> port, Element<T> element) {
    T value = element.getValue();
    T copy = port.copier.copy(value);
    if (copy != null) {
      copiedBytes += ELEMENT_BYTES + port.copier.bytes();
      return new Held<>(port, element, copy);
    }
    port.values.write(value, encoded);
    ByteSource in = new ByteSource(encoded.array(), 0, encoded.size());
    copiedBytes += ELEMENT_BYTES + SizeEstimator.heapOf(encoded.size());
    encoded.reset();
    return new Held<>(port, element.withValue(port.values.read(in)), null);
  }

  /** Ends the adding. It throws what a coder has thrown, in case the DoFn has caught that. */
  public void seal() {
    if (rejection != null) {
      throw rejection;
    }
    closeFile();
  }

  /** Passes everything on, and leaves this empty. */
  public void emit() {
    for (int i = 0; i < copies.size(); i++) {
      copies.get(i).emit();
    }
    if (file != null) {
      try (DataInputStream in = new DataInputStream(file.read())) {
        for (int i = 0; i < chunkCount; i++) {
          emitAll(new ByteSource(in.readNBytes(in.readInt())));
        }
      } catch (IOException e) {
        throw context.fail(e);
      }
    }
    if (encoded.size() > 0) {
      emitAll(new ByteSource(encoded.array(), 0, encoded.size()));
    }
    discard();
  }

  public void discard() {
    if (file != null) {
      closeFile();
      try {
        file.delete();
      } catch (IOException e) {
        throw context.fail(e);
      }
    }
    file = null;
    chunkCount = 0;
    copies.clear();
    copiedBytes = 0;
    encoded.reset();
    rejection = null;
  }

  long heapBytes() {
    return copiedBytes + encoded.array().length;
  }

  private void emitAll(ByteSource in) {
    while (in.hasMore()) {
      ports.get(in.readVarInt()).emitFrom(in);
    }
  }

  private void spill() {
    Cancellation.ofThisThread().throwIfCancelled();
    SpillFile target = file == null ? context.newSpillFile() : file;
    file = target;
    try {
      DataOutputStream out = chunks == null ? new DataOutputStream(target.write()) : chunks;
      chunks = out;
      out.writeInt(encoded.size());
      out.write(encoded.array(), 0, encoded.size());
    } catch (IOException e) {
      throw context.fail(target.explain(e));
    }
    chunkCount++;
    encoded.reset();
  }

  private void closeFile() {
    DataOutputStream out = chunks;
    if (out != null) {
      chunks = null;
      try {
        out.close();
      } catch (IOException e) {
        throw context.fail(e);
      }
    }
  }
}

package dev.strobe.operators.poison;

import dev.strobe.execution.operator.Cancellation;
import dev.strobe.execution.operator.OperatorContext;
import dev.strobe.execution.operator.Receiver;
import dev.strobe.execution.operator.SpillFile;
import dev.strobe.operators.element.ByteSink;
import dev.strobe.operators.element.ByteSource;
import dev.strobe.operators.element.Codec;
import dev.strobe.operators.element.Element;
import dev.strobe.operators.element.ElementCodec;
import dev.strobe.operators.element.ElementType;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The output of careful calls, until they are known to have passed. Values that could change are
 * encoded, which also tries their coder, and a large output goes to a file.
 */
public final class HeldOutput {
  private static final int HEAP_BYTES = 1 << 20;
  private static final int ELEMENT_BYTES = 64;

  /** One output of a DoFn. */
  public record Port<T>(Codec<T> values, ElementCodec<T> elements, Receiver<Element<T>> receiver) {
    public static <T> Port<T> of(ElementType<T> type, Receiver<Element<T>> receiver) {
      return new Port<>(Codec.of(type.coder()), new ElementCodec<>(type), receiver);
    }

    private void emitFrom(ByteSource in) {
      receiver.accept(elements.read(in));
    }
  }

  private record Held<T>(Port<T> port, Element<T> element) {
    void emit() {
      port.receiver().accept(element);
    }
  }

  private final OperatorContext context;
  private final List<Port<?>> ports;

  // In the order of output: these objects, then the file's chunks, then the encoded elements.
  private final List<Held<?>> immutables = new ArrayList<>(2);
  private @Nullable SpillFile file;
  private @Nullable DataOutputStream chunks;
  private int chunkCount;
  private final ByteSink encoded = new ByteSink(0);

  private long immutableBytes;
  private @Nullable RuntimeException rejection;

  public HeldOutput(OperatorContext context, List<Port<?>> ports) {
    this.context = context;
    this.ports = ports;
  }

  public <T> void add(int index, Port<T> port, Element<T> element) {
    int size =
        encoded.size() > 0 || file != null || immutableBytes > HEAP_BYTES
            ? -1
            : port.values().immutableSize(element.getValue());
    if (size >= 0) {
      immutables.add(new Held<>(port, element));
      immutableBytes += ELEMENT_BYTES + size;
      return;
    }
    try {
      encoded.writeVarLong(index);
      port.elements().write(element, encoded);
    } catch (RuntimeException e) {
      rejection = e;
      throw e;
    }
    if (encoded.size() > HEAP_BYTES / 2) {
      spill();
    }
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
    for (int i = 0; i < immutables.size(); i++) {
      immutables.get(i).emit();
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
    immutables.clear();
    immutableBytes = 0;
    encoded.reset();
    rejection = null;
  }

  long heapBytes() {
    return immutableBytes + encoded.array().length;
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

package dev.strobe.operators.pardo;

import dev.strobe.execution.operator.Operator;
import dev.strobe.execution.operator.OperatorContext;
import dev.strobe.execution.operator.OperatorFactory;
import dev.strobe.execution.operator.Receiver;
import dev.strobe.operators.element.Element;
import dev.strobe.operators.element.ElementType;
import dev.strobe.operators.state.ElementBuffer;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;

/**
 * Emits stored elements that a DoFn has output but that no later step has seen, and then passes on
 * the DoFn's new output. Only an import stores such elements, since a commit ends every bundle.
 */
public final class InFlightOutput<T> implements Operator, Receiver<Element<T>> {
  public record Factory<T>(ElementType<T> type) implements OperatorFactory {
    @Override
    public String describe() {
      return "emits imported output";
    }

    @Override
    public Operator create(OperatorContext context) {
      return new InFlightOutput<>(context, type);
    }
  }

  private final OperatorContext context;
  private final ElementBuffer<T> buffer;
  private final Receiver<Element<T>> output;
  private final Deque<ElementBuffer.Waiting> queues = new ArrayDeque<>();

  private InFlightOutput(OperatorContext context, ElementType<T> type) {
    this.context = context;
    this.buffer = new ElementBuffer<>(context, type, false);
    this.output = context.output(0);
  }

  @Override
  public void open() {
    queues.addAll(buffer.restore());
  }

  @Override
  public void accept(Element<T> element) {
    try {
      while (hasBacklog()) {
        releaseChunk();
      }
    } catch (Throwable t) {
      throw context.fail(t);
    }
    output.accept(element);
  }

  @Override
  public boolean work() {
    if (!hasBacklog()) {
      return false;
    }
    releaseChunk();
    return true;
  }

  private void releaseChunk() {
    if (!buffer.releaseSome(queues.element(), output)) {
      queues.remove();
    }
  }

  @Override
  public boolean hasBacklog() {
    return !queues.isEmpty();
  }

  @Override
  public long eventTimeHold() {
    return buffer.hold();
  }

  @Override
  public String describeHold() {
    return "imported output";
  }

  @Override
  public List<byte[]> save() {
    buffer.save();
    return List.of();
  }
}

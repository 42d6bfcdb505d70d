package dev.strobe.operators.pardo;

import static dev.strobe.execution.operator.Time.END_OF_TIME;
import static dev.strobe.execution.operator.Time.NEVER;

import dev.strobe.execution.operator.Barrier;
import dev.strobe.execution.operator.Operator;
import dev.strobe.execution.operator.OperatorContext;
import dev.strobe.execution.operator.OperatorFactory;
import dev.strobe.execution.operator.OperatorTime;
import dev.strobe.execution.operator.Receiver;
import dev.strobe.operators.element.Element;
import dev.strobe.operators.element.ElementType;
import dev.strobe.operators.state.ElementBuffer;
import dev.strobe.operators.state.TimeKeys;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Passes elements on only once they are committed, so that every retry downstream sees the same.
 */
public final class StableInputGate<T> implements Operator, Receiver<Element<T>> {
  public record Factory<T>(ElementType<T> type) implements OperatorFactory {
    @Override
    public String describe() {
      return "holds elements until they are committed";
    }

    @Override
    public Operator create(OperatorContext context) {
      return new StableInputGate<>(context, type);
    }
  }

  private final OperatorContext context;
  private final Receiver<Element<T>> output;
  private final ElementBuffer<T> buffer;
  private final Deque<ElementBuffer.Waiting> committed = new ArrayDeque<>();
  private ElementBuffer.@Nullable Waiting filling;

  private StableInputGate(OperatorContext context, ElementType<T> type) {
    this.context = context;
    this.output = context.output(0);
    this.buffer = new ElementBuffer<>(context, type, false);
  }

  /** Until this process has committed, a rival's commit could yet displace the one restored. */
  @Override
  public void open() {
    List<ElementBuffer.Waiting> restored = buffer.restore();
    if (!restored.isEmpty()) {
      releaseAfterCommit(restored);
      context.epochs().requestCommit();
    }
  }

  private void releaseAfterCommit(List<ElementBuffer.Waiting> queues) {
    context
        .epochs()
        .afterCommit(
            notice -> {
              committed.addAll(queues);
              context.epochs().announceWork();
            });
  }

  @Override
  public void accept(Element<T> element) {
    try {
      if (filling == null) {
        filling = buffer.newQueue(TimeKeys.startOf(context.epochs().current()));
      }
      buffer.add(filling, element);
    } catch (Throwable t) {
      throw context.fail(t);
    }
  }

  @Override
  public boolean work() {
    hurryCommitIfNothingElseComes();
    ElementBuffer.Waiting queue = committed.peek();
    if (queue != null && !buffer.releaseSome(queue, output)) {
      committed.remove();
    }
    return queue != null;
  }

  @Override
  public void endEpoch(Barrier barrier) {
    hurryCommitIfNothingElseComes();
  }

  private void hurryCommitIfNothingElseComes() {
    OperatorTime time = context.time();
    if (filling != null && (time.inputWatermark() >= END_OF_TIME || time.isScripted())) {
      context.epochs().requestCommit();
    }
  }

  @Override
  public boolean hasBacklog() {
    return !committed.isEmpty();
  }

  @Override
  public boolean isCaughtUp() {
    return buffer.hold() == NEVER;
  }

  @Override
  public long eventTimeHold() {
    return buffer.hold();
  }

  @Override
  public String describeHold() {
    return "elements that wait for a commit";
  }

  @Override
  public List<byte[]> save() {
    buffer.save();
    if (filling != null) {
      releaseAfterCommit(List.of(filling));
      filling = null;
    }
    return List.of();
  }
}

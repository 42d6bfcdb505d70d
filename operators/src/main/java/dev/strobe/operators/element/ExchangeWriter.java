package dev.strobe.operators.element;

import dev.strobe.execution.operator.EdgeOutput;
import dev.strobe.execution.operator.Operator;
import dev.strobe.execution.operator.OperatorContext;
import dev.strobe.execution.operator.OperatorFactory;
import dev.strobe.execution.operator.Receiver;
import java.util.function.ToIntFunction;

/** The operator that encodes elements with their metadata and sends them along an edge. */
public final class ExchangeWriter<T> implements Operator, Receiver<Element<T>> {
  /** How an element's task is chosen. */
  public enum Routing {
    /** The task that owns the element's key. */
    BY_KEY,
    /** Each task in turn. */
    ROUND_ROBIN,
    /** Always the same task, so that the sender's order is kept. */
    IN_ORDER
  }

  public record Factory<T>(ElementType<T> type, Routing routing) implements OperatorFactory {
    @Override
    public Operator create(OperatorContext context) {
      return new ExchangeWriter<>(this, context);
    }
  }

  private final OperatorContext context;
  private final EdgeOutput edge;
  private final ElementCodec<T> codec;
  private final ToIntFunction<T> partitioner;
  private final ByteSink record = new ByteSink();
  private int turn;

  private ExchangeWriter(Factory<T> factory, OperatorContext context) {
    this.context = context;
    this.edge = context.edgeOutputs().get(0);
    this.codec = new ElementCodec<>(factory.type());
    this.turn = context.partition() % edge.partitions();
    this.partitioner = partitionerFor(factory, edge.partitions());
  }

  private ToIntFunction<T> partitionerFor(Factory<T> factory, int partitions) {
    return switch (factory.routing()) {
      case BY_KEY -> {
        ToIntFunction<T> keyHash = KeyEncoder.keyHashOf(factory.type().coder());
        yield value -> KeyHasher.partitionOf(keyHash.applyAsInt(value), partitions);
      }
      case ROUND_ROBIN ->
          value -> {
            int chosen = turn;
            turn = (turn + 1) % partitions;
            return chosen;
          };
      case IN_ORDER -> value -> turn;
    };
  }

  @Override
  public void accept(Element<T> element) {
    try {
      codec.write(element, record.reset());
      edge.send(partitioner.applyAsInt(element.getValue()), record.array(), record.size());
    } catch (Throwable t) {
      throw Whereabouts.fail(context, t, () -> Whereabouts.of(element));
    }
  }
}

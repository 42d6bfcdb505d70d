package dev.strobe.operators.element;

import dev.strobe.execution.operator.BatchReceiver;
import dev.strobe.execution.operator.Operator;
import dev.strobe.execution.operator.OperatorContext;
import dev.strobe.execution.operator.OperatorFactory;
import dev.strobe.execution.operator.Receiver;

/** The operator that decodes the elements that an {@link ExchangeWriter} sent. */
public record ExchangeReader<T>(ElementCodec<T> codec, Receiver<Element<T>> output)
    implements Operator, BatchReceiver {
  public record Factory<T>(ElementType<T> type) implements OperatorFactory {
    @Override
    public Operator create(OperatorContext context) {
      return new ExchangeReader<>(new ElementCodec<>(type), context.output(0));
    }
  }

  @Override
  public void acceptBatch(int port, byte[] bytes, int from, int to) {
    ByteSource in = new ByteSource(bytes, from, to);
    EncodedReceiver undecoded =
        output.target() instanceof EncodedReceiver receiver ? receiver : null;
    while (in.hasMore()) {
      if (undecoded != null) {
        int start = in.position();
        if (undecoded.offerEncoded(codec.skip(in), bytes, start, in.position())) {
          continue;
        }
        in.select(start, to);
      }
      output.accept(codec.read(in));
    }
  }
}

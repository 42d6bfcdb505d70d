package dev.strobe.operators.element;

import dev.strobe.execution.operator.EdgeOutput;
import dev.strobe.execution.operator.Operator;
import dev.strobe.execution.operator.OperatorContext;
import dev.strobe.execution.operator.OperatorFactory;
import dev.strobe.execution.operator.Receiver;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.values.CausedByDrain;
import org.apache.beam.sdk.values.KV;

/** Sends key-value elements to a grouping, in the form that {@link KeyedRecords} reads. */
public final class KeyedRecordWriter<K, V> implements Operator, Receiver<Element<KV<K, V>>> {
  public record Factory<K, V>(Coder<K> keyCoder, ElementType<V> values) implements OperatorFactory {
    @Override
    public Operator create(OperatorContext context) {
      return new KeyedRecordWriter<>(this, context);
    }
  }

  private final OperatorContext context;
  private final EdgeOutput edge;
  private final Coder<K> keyCoder;
  private final Codec<K> keys;
  private final KeyHasher hasher;
  private final Codec<V> values;
  private final WindowsCodec windows;
  private final ByteSink record = new ByteSink();

  private KeyedRecordWriter(Factory<K, V> factory, OperatorContext context) {
    this.context = context;
    this.edge = context.edgeOutputs().get(0);
    this.keyCoder = factory.keyCoder();
    this.keys = Codec.of(factory.keyCoder());
    this.hasher = new KeyHasher(factory.keyCoder());
    this.values = Codec.of(factory.values().coder());
    this.windows = new WindowsCodec(factory.values().windowCoder());
  }

  @Override
  public void accept(Element<KV<K, V>> element) {
    try {
      int start = record.reset().beginSized();
      keys.write(element.getValue().getKey(), record);
      int hash = hasher.hash(record.array(), start, record.size());
      record.endSized(start);
      record.writeInt(hash);
      if (element.causedByDrain() == CausedByDrain.CAUSED_BY_DRAIN) {
        record.writeLong(KeyedRecords.DRAINED);
      }
      record.writeLong(element.getTimestamp().getMillis());
      windows.write(element.getWindows(), record);
      values.writeSized(element.getValue().getValue(), record);
      edge.send(KeyHasher.partitionOf(hash, edge.partitions()), record.array(), record.size());
    } catch (Throwable t) {
      throw Whereabouts.fail(context, t, () -> Whereabouts.of(element, keyCoder));
    }
  }
}

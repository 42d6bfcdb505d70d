package dev.strobe.operators.grouping;

import dev.strobe.operators.element.ByteSink;
import dev.strobe.operators.element.ByteSource;
import dev.strobe.operators.element.Codec;
import dev.strobe.operators.element.KeyHasher;
import dev.strobe.operators.element.KeyedRecords;
import dev.strobe.operators.state.Bag;
import dev.strobe.operators.state.Overflow;
import java.util.List;

/** GroupByKey, with a bag of encoded values that are decoded only when a DoFn iterates them. */
record GroupByKeyReduction<T>(Codec<T> codec, Overflow overflow)
    implements Reduction<Bag, Iterable<T>> {
  @Override
  public Bag start(KeyedRecords record) {
    return add(new Bag(overflow, KeyHasher.keyGroupOf(record.hash())), record);
  }

  @Override
  public Bag add(Bag bag, KeyedRecords record) {
    ByteSource value = record.value();
    bag.add(value.array(), value.position(), value.available());
    return bag;
  }

  @Override
  public Bag restore(WindowState.Buffer buffer, int keyGroup) {
    Bag bag = new Bag(overflow, keyGroup);
    buffer.forEach(value -> bag.add(value, 0, value.length));
    return bag;
  }

  @Override
  public Bag merge(Bag first, Bag second) {
    return Bag.merge(first, second);
  }

  @Override
  public Iterable<T> extract(Bag bag) {
    return bag.values(codec);
  }

  @Override
  public Iterable<T> emptyOutput() {
    return List.of();
  }

  @Override
  public void discard(Bag bag) {
    bag.clear();
  }

  @Override
  public long heapBytes(Bag bag) {
    return bag.heapBytes();
  }

  @Override
  public void write(Bag bag, ByteSink out) {
    bag.write(out);
  }

  @Override
  public Bag read(ByteSource in, int keyGroup) {
    return Bag.read(in, overflow, keyGroup);
  }
}

package dev.strobe.operators.grouping;

import static java.util.Objects.requireNonNull;

import dev.strobe.operators.element.ByteSink;
import dev.strobe.operators.element.ByteSource;
import dev.strobe.operators.element.Codec;
import dev.strobe.operators.element.WindowRun;
import dev.strobe.operators.layout.Layout;
import dev.strobe.operators.layout.StateField;
import dev.strobe.operators.state.Bag;
import dev.strobe.operators.state.Overflow;
import dev.strobe.state.ByteStore;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.BiPredicate;
import java.util.function.UnaryOperator;
import org.apache.beam.sdk.transforms.windowing.GlobalWindow;
import org.apache.beam.sdk.transforms.windowing.IntervalWindow;
import org.jspecify.annotations.Nullable;

/**
 * Reads and converts the stored form of {@link PaneRow} and {@link SliceRow}, without the job's
 * coders and CombineFn. A pane's contents are a bag for each state field; an accumulator is a bag
 * of one value.
 */
public final class RawPanes {
  /** Takes one value, with its encoded window. */
  public interface Visitor {
    void visit(byte[] window, String field, byte[] value);
  }

  private static final Codec<IntervalWindow> INTERVALS = Codec.of(IntervalWindow.getCoder());

  private final Layout layout;
  private final Overflow overflow;
  private final ContentFormat<Map<String, Bag>> format = new Format();

  public RawPanes(Layout layout, Overflow overflow) {
    this.layout = layout;
    this.overflow = overflow;
  }

  /**
   * Visits the row's values. A slice is visited once for each of its windows that has not fired.
   */
  public void forEach(byte @Nullable [] rowWindow, ByteStore.Entry row, Visitor visitor) {
    ByteSource in = new ByteSource(row.value());
    while (in.hasMore()) {
      if (layout.kind() == Layout.Kind.SLICES) {
        visitSlice(in, visitor);
      } else {
        byte[] window = rowWindow == null ? in.readSized() : rowWindow;
        for (Map.Entry<String, Bag> field : bagsOf(readPane(in, row)).entrySet()) {
          for (byte[] value : field.getValue().values(Codec.undecoded())) {
            visitor.visit(window, field.getKey(), value);
          }
        }
      }
    }
  }

  /** Returns the row's bytes with each value converted. The function also gets the field's name. */
  public byte[] convert(
      boolean hasWindow, ByteStore.Entry row, BiFunction<String, byte[], byte[]> conversion) {
    ByteSource in = new ByteSource(row.value());
    ByteSink out = new ByteSink();
    while (in.hasMore()) {
      if (layout.kind() == Layout.Kind.SLICES) {
        SliceRow.Slice.readHeader(in).writeHeader(out);
        int start = out.beginSized();
        out.writeSized(conversion.apply(StateField.ACCUMULATORS, accumulatorOfSlice(in)));
        out.endSized(start);
        continue;
      }
      if (!hasWindow) {
        out.writeSized(in.readSized());
      }
      Pane<Map<String, Bag>> pane = readPane(in, row);
      for (Map.Entry<String, Bag> field : bagsOf(pane).entrySet()) {
        UnaryOperator<byte[]> ofField = value -> conversion.apply(field.getKey(), value);
        field.setValue(convert(field.getValue(), row.keyGroup(), ofField));
      }
      pane.write(out, format);
    }
    return out.toByteArray();
  }

  /** Returns the bytes of a row of panes, without the unwanted values in its bags. */
  public byte[] without(
      boolean hasWindow, ByteStore.Entry row, BiPredicate<String, byte[]> unwanted) {
    ByteSink out = new ByteSink();
    for (ByteSource in = new ByteSource(row.value()); in.hasMore(); ) {
      if (!hasWindow) {
        out.writeSized(in.readSized());
      }
      Pane<Map<String, Bag>> pane = readPane(in, row);
      for (Map.Entry<String, Bag> field : bagsOf(pane).entrySet()) {
        Bag kept = new Bag(overflow, row.keyGroup());
        for (byte[] value : field.getValue().values(Codec.undecoded())) {
          if (!unwanted.test(field.getKey(), value)) {
            kept.add(value, 0, value.length);
          }
        }
        field.setValue(kept).clear();
      }
      pane.write(out, format);
    }
    return out.toByteArray();
  }

  /** Discards the row's data in {@link Overflow}. */
  public void discard(boolean hasWindow, ByteStore.Entry row) {
    for (ByteSource in = new ByteSource(row.value());
        layout.kind() == Layout.Kind.PANES && in.hasMore(); ) {
      if (!hasWindow) {
        in.take(in.readLength());
      }
      bagsOf(readPane(in, row)).values().forEach(Bag::clear);
    }
  }

  private void visitSlice(ByteSource in, Visitor visitor) {
    SliceRow.Slice<Object> slice = SliceRow.Slice.readHeader(in);
    byte[] accumulator = accumulatorOfSlice(in);
    long period = requireNonNull(layout.windowing()).slideMillis();
    for (long end = slice.nextEnd; end <= slice.lastEnd; end += period) {
      visitor.visit(
          INTERVALS.toBytes(WindowRun.windowEndingAt(end, slice.windowMillis)),
          StateField.ACCUMULATORS,
          accumulator);
    }
  }

  private static byte[] accumulatorOfSlice(ByteSource in) {
    return new ByteSource(in.readSized()).readSized();
  }

  private Bag convert(Bag old, int keyGroup, UnaryOperator<byte[]> conversion) {
    Bag converted = new Bag(overflow, keyGroup);
    for (byte[] value : old.values(Codec.undecoded())) {
      byte[] bytes = conversion.apply(value);
      converted.add(bytes, 0, bytes.length);
    }
    old.clear();
    return converted;
  }

  /** A pane's bytes do not depend on its window, which stays encoded. */
  private Pane<Map<String, Bag>> readPane(ByteSource in, ByteStore.Entry row) {
    return Pane.read(GlobalWindow.INSTANCE, in, format, row.keyGroup());
  }

  private static Map<String, Bag> bagsOf(Pane<Map<String, Bag>> pane) {
    return pane.contentsIfAny().orElse(Map.of());
  }

  /**
   * The formats of {@link CombineReduction}, {@link GroupByKeyReduction} and {@link
   * CoGroupReduction}.
   */
  private final class Format implements ContentFormat<Map<String, Bag>> {
    @Override
    public Map<String, Bag> read(ByteSource in, int keyGroup) {
      Map<String, Bag> bags = new LinkedHashMap<>();
      if (layout.slots().containsKey(StateField.ACCUMULATORS)) {
        byte[] accumulator = in.readSized();
        Bag one = new Bag(overflow, keyGroup);
        one.add(accumulator, 0, accumulator.length);
        bags.put(StateField.ACCUMULATORS, one);
      } else if (layout.slots().containsKey(StateField.VALUES)) {
        bags.put(StateField.VALUES, Bag.read(in, overflow, keyGroup));
      } else {
        for (int side = 0; side < layout.slots().size(); side++) {
          if (in.readBoolean()) {
            bags.put(StateField.side(side), Bag.read(in, overflow, keyGroup));
          }
        }
      }
      return bags;
    }

    @Override
    public void write(Map<String, Bag> bags, ByteSink out) {
      if (bags.containsKey(StateField.ACCUMULATORS)) {
        bags.get(StateField.ACCUMULATORS).values(Codec.undecoded()).forEach(out::writeSized);
      } else if (bags.containsKey(StateField.VALUES)) {
        bags.get(StateField.VALUES).write(out);
      } else {
        for (int side = 0; side < layout.slots().size(); side++) {
          Bag bag = bags.get(StateField.side(side));
          out.writeBoolean(bag != null);
          if (bag != null) {
            bag.write(out);
          }
        }
      }
    }

    @Override
    public long heapBytes(Map<String, Bag> bags) {
      return bags.values().stream().mapToLong(Bag::heapBytes).sum();
    }
  }
}

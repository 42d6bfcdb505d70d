package dev.strobe.operators.grouping;

import static java.util.Objects.requireNonNull;

import dev.strobe.operators.beam.BeamInternals;
import dev.strobe.operators.element.ByteSink;
import dev.strobe.operators.element.ByteSource;
import dev.strobe.operators.element.Codec;
import dev.strobe.operators.element.KeyHasher;
import dev.strobe.operators.element.KeyedRecords;
import dev.strobe.operators.state.Bag;
import dev.strobe.operators.state.Overflow;
import java.lang.invoke.MethodHandle;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.List;
import org.apache.beam.sdk.transforms.join.CoGbkResult;
import org.apache.beam.sdk.transforms.join.CoGbkResultSchema;
import org.jspecify.annotations.Nullable;

/**
 * CoGroupByKey, with a bag for each side of the join. A side is decoded only if a DoFn reads it,
 * and reading a small side never passes over a large one.
 *
 * <pre>for each side: byte 0, or byte 1 and a {@link Bag}</pre>
 */
final class CoGroupReduction implements Reduction<@Nullable Bag[], CoGbkResult> {
  /** A side up to this size is decoded only once, since a nested loop reads it again and again. */
  private static final long SMALL_SIDE_BYTES = 1 << 20;

  /**
   * Beam's non-public constructor. Its public factories would build a new schema for each result.
   */
  private static final @Nullable MethodHandle NEW_RESULT =
      BeamInternals.joinResultConstructor().orElse(null);

  private final CoGbkResultSchema schema;
  private final List<Codec<?>> codecs = new ArrayList<>();
  private final Overflow overflow;

  CoGroupReduction(Reducer.Join join, Overflow overflow) {
    this.schema = join.schema();
    this.overflow = overflow;
    join.recordCoder().getElementCoders().forEach(coder -> codecs.add(Codec.of(coder)));
  }

  static boolean isAvailable() {
    return NEW_RESULT != null;
  }

  @Override
  public @Nullable Bag[] start(KeyedRecords record) {
    return add(new Bag[codecs.size()], record);
  }

  @Override
  public @Nullable Bag[] add(@Nullable Bag[] sides, KeyedRecords record) {
    addToSide(sides, record.value(), KeyHasher.keyGroupOf(record.hash()));
    return sides;
  }

  @Override
  public @Nullable Bag[] restore(WindowState.Buffer buffer, int keyGroup) {
    @Nullable Bag[] sides = new Bag[codecs.size()];
    buffer.forEach(value -> addToSide(sides, new ByteSource(value), keyGroup));
    return sides;
  }

  private void addToSide(@Nullable Bag[] sides, ByteSource value, int keyGroup) {
    int side = value.readVarInt();
    Bag bag = sides[side];
    if (bag == null) {
      bag = new Bag(overflow, keyGroup);
      sides[side] = bag;
    }
    bag.add(value.array(), value.position(), value.available());
  }

  @Override
  public @Nullable Bag[] merge(@Nullable Bag[] first, @Nullable Bag[] second) {
    for (int side = 0; side < first.length; side++) {
      Bag own = first[side];
      Bag other = second[side];
      if (other != null) {
        first[side] = own == null ? other : Bag.merge(own, other);
      }
    }
    return first;
  }

  @Override
  public CoGbkResult extract(@Nullable Bag[] sides) {
    List<Iterable<?>> values = new ArrayList<>(sides.length);
    for (int side = 0; side < sides.length; side++) {
      values.add(valuesOf(sides[side], codecs.get(side)));
    }
    try {
      return (CoGbkResult) requireNonNull(NEW_RESULT).invokeExact(schema, values);
    } catch (Throwable t) {
      throw new IllegalStateException("Cannot make the result of a join", t);
    }
  }

  private static <T> Iterable<T> valuesOf(@Nullable Bag bag, Codec<T> codec) {
    if (bag == null) {
      return List.of();
    }
    Iterable<T> values = bag.values(codec);
    return bag.encodedBytes() > SMALL_SIDE_BYTES ? values : new DecodedOnce<>(values);
  }

  @Override
  public CoGbkResult emptyOutput() {
    return extract(new Bag[codecs.size()]);
  }

  @Override
  public void discard(@Nullable Bag[] sides) {
    for (Bag bag : sides) {
      if (bag != null) {
        bag.clear();
      }
    }
  }

  @Override
  public long heapBytes(@Nullable Bag[] sides) {
    long bytes = 16 + 4L * sides.length;
    for (Bag bag : sides) {
      bytes += bag == null ? 0 : bag.heapBytes();
    }
    return bytes;
  }

  @Override
  public void write(@Nullable Bag[] sides, ByteSink out) {
    for (Bag bag : sides) {
      out.writeBoolean(bag != null);
      if (bag != null) {
        bag.write(out);
      }
    }
  }

  @Override
  public @Nullable Bag[] read(ByteSource in, int keyGroup) {
    @Nullable Bag[] sides = new Bag[codecs.size()];
    for (int side = 0; side < sides.length; side++) {
      sides[side] = in.readBoolean() ? Bag.read(in, overflow, keyGroup) : null;
    }
    return sides;
  }

  /** A list that is filled when it is first used. */
  private static final class DecodedOnce<T> extends AbstractList<T> {
    private final Iterable<T> encoded;
    private volatile @Nullable List<T> decoded;

    DecodedOnce(Iterable<T> encoded) {
      this.encoded = encoded;
    }

    private List<T> decoded() {
      List<T> values = decoded;
      if (values == null) {
        values = new ArrayList<>(2);
        encoded.forEach(values::add);
        decoded = values;
      }
      return values;
    }

    @Override
    public T get(int index) {
      return decoded().get(index);
    }

    @Override
    public int size() {
      return decoded().size();
    }
  }
}

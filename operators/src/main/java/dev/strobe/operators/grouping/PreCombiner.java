package dev.strobe.operators.grouping;

import static dev.strobe.execution.operator.Timestamps.NEVER;

import dev.strobe.execution.operator.Barrier;
import dev.strobe.execution.operator.Operator;
import dev.strobe.execution.operator.OperatorContext;
import dev.strobe.execution.operator.OperatorFactory;
import dev.strobe.execution.operator.OperatorTime;
import dev.strobe.execution.operator.Receiver;
import dev.strobe.operators.element.Codec;
import dev.strobe.operators.element.Element;
import dev.strobe.operators.element.Metadata;
import dev.strobe.operators.element.SizeEstimator;
import dev.strobe.operators.element.Whereabouts;
import dev.strobe.operators.mutation.RetainedValueCheck;
import dev.strobe.operators.shared.UserCodeOperator;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.coders.KvCoder;
import org.apache.beam.sdk.transforms.Combine;
import org.apache.beam.sdk.transforms.windowing.BoundedWindow;
import org.apache.beam.sdk.transforms.windowing.IntervalWindow;
import org.apache.beam.sdk.transforms.windowing.TimestampCombiner;
import org.apache.beam.sdk.values.CausedByDrain;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.WindowingStrategy;
import org.joda.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * The operator that combines elements before the shuffle. It emits partial results, each an
 * accumulator and its element count for one key and one set of windows.
 *
 * <p>Windows are not exploded. A key's elements in one period of sliding windows share their set of
 * windows, so they make one partial result. So do a key's overlapping sessions.
 */
public final class PreCombiner<K, InputT, AccumT> extends UserCodeOperator
    implements Receiver<Element<KV<K, InputT>>> {
  /** If panes may fire early, partial results are passed on promptly. */
  public record Factory<K, InputT, AccumT>(
      GroupingSpec<K, ?> spec, Reducer.Fold<InputT, AccumT, ?> fold, boolean firesEarly)
      implements OperatorFactory {
    @Override
    public String describe() {
      return "combines before the shuffle";
    }

    @Override
    public Operator create(OperatorContext context) {
      return new PreCombiner<>(this, context);
    }
  }

  /** A larger hash map would not fit the processor's caches, and would cost more than it saves. */
  private static final int MAX_PARTIALS = 100_000;

  private static final int PARTIAL_BYTES = 160;
  private static final long MAX_AGE_MILLIS = 50;
  private static final long IDLE_MILLIS = 2;

  private static final class Partial<K, AccumT> {
    final K key;
    final Object comparableKey;
    final int hash;
    Collection<? extends BoundedWindow> windows;
    AccumT accumulator;
    Instant timestamp;
    long count;
    boolean drained;
    long bytes;
    @Nullable Partial<K, AccumT> nextInBucket;

    Partial(Element<? extends KV<K, ?>> first, Object comparableKey, int hash, AccumT empty) {
      this.key = first.getValue().getKey();
      this.comparableKey = comparableKey;
      this.hash = hash;
      this.windows = first.getWindows();
      this.accumulator = empty;
      this.timestamp = first.getTimestamp();
    }
  }

  private final Combine.CombineFn<InputT, AccumT, ?> fn;
  private final Coder<K> keyCoder;
  private final boolean keysAreComparable;
  private final SizeEstimator<K> keySizes;
  private final SizeEstimator<AccumT> accumulatorSizes;
  private final RetainedValueCheck<KV<K, AccumT>> retained;
  private final TimestampCombiner combiner;
  private final boolean sessions;
  private final boolean firesEarly;
  private final OperatorTime time;
  private final Receiver<Element<KV<K, KV<Long, AccumT>>>> output;

  private final List<Partial<K, AccumT>> partials = new ArrayList<>();
  private @Nullable Partial<K, AccumT>[] buckets = newBuckets(64);
  private long hold = NEVER;
  private long maxAgeAt = NEVER;
  private long idleAt = NEVER;
  private boolean hadInput;

  // Cached facts about the last element's windows, which the next element usually shares.
  private Collection<? extends BoundedWindow> lastWindows = List.of();
  private int lastWindowsHash;
  private long lastEarliestEnd;

  private PreCombiner(Factory<K, InputT, AccumT> factory, OperatorContext context) {
    super(context, factory.spec().transform());
    WindowingStrategy<?, ?> windowing = factory.spec().windowing();
    this.fn = factory.fold().instantiate(options);
    this.keyCoder = factory.spec().keyCoder();
    this.keysAreComparable = keyCoder.consistentWithEquals();
    this.keySizes = new SizeEstimator<>(Codec.of(keyCoder));
    this.accumulatorSizes = new SizeEstimator<>(Codec.of(factory.fold().accumulatorCoder()));
    this.retained =
        new RetainedValueCheck<>(
            factory.spec().transform(),
            KvCoder.of(keyCoder, factory.fold().accumulatorCoder()),
            options);
    this.combiner = windowing.getTimestampCombiner();
    this.sessions = windowing.needsMerge();
    this.firesEarly = factory.firesEarly();
    this.time = context.time();
    this.output = context.output(0);
  }

  @Override
  public void accept(Element<KV<K, InputT>> element) {
    int caller = enter();
    try {
      countElements(1);
      add(element);
    } catch (Throwable t) {
      throw Whereabouts.fail(context, t, () -> Whereabouts.of(element, keyCoder));
    }
    leave(caller);
  }

  private void add(Element<KV<K, InputT>> element) {
    retained.verify();
    noteWindows(element.getWindows());
    // An element may extend a session that would otherwise close soon after its timestamp.
    long elementHold =
        combiner == TimestampCombiner.END_OF_WINDOW && !sessions
            ? lastEarliestEnd
            : Math.min(lastEarliestEnd, element.getTimestamp().getMillis());
    if (elementHold < time.inputWatermark()) {
      // Only the grouping can decide whether to drop a late element, so it is sent uncombined.
      Partial<K, AccumT> alone = new Partial<>(element, this, 0, fn.createAccumulator());
      fold(alone, element);
      emit(alone);
      return;
    }
    hold = Math.min(hold, elementHold);
    hadInput = true;
    Partial<K, AccumT> partial = partialFor(element);
    fold(partial, element);
    if (retained.isDue()) {
      retained.watch(KV.of(partial.key, partial.accumulator));
    }
    // Accumulators may grow; measuring at each doubling of the count keeps the cost flat.
    if ((partial.count & (partial.count - 1)) == 0) {
      weigh(partial);
    }
  }

  private void fold(Partial<K, AccumT> partial, Element<KV<K, InputT>> element) {
    AccumT updated = fn.addInput(partial.accumulator, element.getValue().getValue());
    if (updated != partial.accumulator) {
      partial.accumulator = updated;
    }
    partial.count++;
    partial.drained |= element.causedByDrain() == CausedByDrain.CAUSED_BY_DRAIN;
    if (combiner != TimestampCombiner.END_OF_WINDOW) {
      long order = element.getTimestamp().getMillis() - partial.timestamp.getMillis();
      if (combiner == TimestampCombiner.EARLIEST ? order < 0 : order > 0) {
        partial.timestamp = element.getTimestamp();
      }
    }
  }

  private void weigh(Partial<K, AccumT> partial) {
    long bytes =
        PARTIAL_BYTES
            + keySizes.estimate(partial.key)
            + (partial.count < 256
                ? accumulatorSizes.estimate(partial.accumulator)
                : accumulatorSizes.measure(partial.accumulator));
    context.memory().add(bytes - partial.bytes);
    partial.bytes = bytes;
    if (context.memory().isOverdrawn() || partials.size() >= MAX_PARTIALS) {
      flush();
    }
  }

  @SuppressWarnings("ReferenceEquality") // Only a shortcut.
  private void noteWindows(Collection<? extends BoundedWindow> windows) {
    if (windows != lastWindows) {
      lastWindows = windows;
      lastWindowsHash = sessions ? 0 : windows.hashCode();
      lastEarliestEnd = NEVER;
      for (BoundedWindow window : windows) {
        lastEarliestEnd = Math.min(lastEarliestEnd, window.maxTimestamp().getMillis());
      }
    }
  }

  private Partial<K, AccumT> partialFor(Element<KV<K, InputT>> element) {
    K key = element.getValue().getKey();
    Object comparable = keysAreComparable ? key : keyCoder.structuralValue(key);
    int mixed = (Objects.hashCode(comparable) + 31 * lastWindowsHash) * 0x9E3779B9;
    int hash = mixed ^ mixed >>> 16;
    for (Partial<K, AccumT> partial = buckets[hash & (buckets.length - 1)];
        partial != null;
        partial = partial.nextInBucket) {
      if (partial.hash == hash && Objects.equals(partial.comparableKey, comparable)) {
        if (takesWindowsOf(partial, element)) {
          return partial;
        }
        if (sessions) {
          // Only a key's newest session is tried, or a key with many would be slow to find.
          break;
        }
      }
    }
    if (partials.size() >= buckets.length / 4 * 3) {
      buckets = newBuckets(buckets.length * 2);
      partials.forEach(this::link);
    }
    Partial<K, AccumT> partial = new Partial<>(element, comparable, hash, fn.createAccumulator());
    partials.add(partial);
    link(partial);
    return partial;
  }

  @SuppressWarnings("UndefinedEquals") // If equal sets compare unequal, they only combine later.
  private boolean takesWindowsOf(Partial<K, AccumT> partial, Element<?> element) {
    if (!sessions) {
      return Objects.equals(partial.windows, element.getWindows());
    }
    IntervalWindow session = (IntervalWindow) Element.firstOf(partial.windows);
    IntervalWindow window = (IntervalWindow) element.window();
    if (element.getWindows().size() > 1
        || partial.windows.size() > 1
        || session.isDisjoint(window)) {
      return false;
    }
    if (!session.contains(window)) {
      partial.windows = List.of(session.span(window));
    }
    return true;
  }

  private void link(Partial<K, AccumT> partial) {
    int index = partial.hash & (buckets.length - 1);
    partial.nextInBucket = buckets[index];
    buckets[index] = partial;
  }

  @SuppressWarnings("unchecked") // The array never leaves this class.
  private static <K, AccumT> @Nullable Partial<K, AccumT>[] newBuckets(int size) {
    return (Partial<K, AccumT>[]) new Partial<?, ?>[size];
  }

  @Override
  public boolean work() {
    if (partials.isEmpty()) {
      return false;
    }
    boolean due = hold < time.inputWatermark();
    if (firesEarly) {
      long now = time.clock().ticks();
      maxAgeAt = Math.min(maxAgeAt, now + MAX_AGE_MILLIS);
      idleAt = hadInput ? now + IDLE_MILLIS : idleAt;
      hadInput = false;
      due |= now >= wakeUpAt();
    }
    if (due) {
      flush();
    }
    return due;
  }

  @Override
  public long wakeUpAt() {
    return Math.min(maxAgeAt, idleAt);
  }

  @Override
  public long eventTimeHold() {
    return hold;
  }

  @Override
  public void endEpoch(Barrier barrier) {
    flush();
  }

  private void flush() {
    if (partials.isEmpty()) {
      return;
    }
    retained.verify();
    partials.forEach(this::emit);
    buckets = newBuckets(Math.max(64, Integer.highestOneBit(partials.size()) * 2));
    partials.clear();
    context.memory().releaseAll();
    hold = NEVER;
    maxAgeAt = NEVER;
    idleAt = NEVER;
  }

  private void emit(Partial<K, AccumT> partial) {
    KV<Long, AccumT> result = KV.of(partial.count, fn.compact(partial.accumulator));
    Metadata metadata = partial.drained ? Metadata.DRAINED : Metadata.NONE;
    output.accept(
        new Element<>(KV.of(partial.key, result), partial.timestamp, partial.windows, metadata));
  }
}

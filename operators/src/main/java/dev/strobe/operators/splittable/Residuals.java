package dev.strobe.operators.splittable;

import static dev.strobe.execution.operator.Timestamps.END_OF_TIME;
import static dev.strobe.execution.operator.Timestamps.NEVER;

import dev.strobe.execution.operator.OperatorContext;
import dev.strobe.operators.element.ByteSink;
import dev.strobe.operators.element.ByteSource;
import dev.strobe.operators.element.Element;
import dev.strobe.operators.element.ElementCodec;
import dev.strobe.operators.element.ElementType;
import dev.strobe.operators.state.CountedHolds;
import dev.strobe.operators.state.KeySpace;
import dev.strobe.operators.state.RangeScan;
import dev.strobe.operators.state.UniqueIds;
import dev.strobe.state.ByteStore;
import dev.strobe.state.KeyGroupRange;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.beam.sdk.values.KV;
import org.joda.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A task's unfinished restrictions, in the order in which they are due, with their watermark holds.
 *
 * <pre>
 * unique id (see {@link UniqueIds}): element, long watermark, long resume time, byte flags,
 *   and a string if it has a note
 * </pre>
 *
 * <p>While the DoFn emits nothing and only its times move, a residual is not written again. Its
 * estimator may then be stored with a state older than the committed watermark, and {@link
 * #ESTIMATOR_FOLLOWS} says that a restart advances it to that watermark.
 */
public final class Residuals<InputT> {
  private static final int TRUNCATED = 1;
  private static final int ESTIMATOR_FOLLOWS = 2;

  /** One restriction, for as long as anything remains of it. */
  public static final class Entry<InputT> {
    private Residual<InputT> residual;
    private long hold;
    private long order;
    private byte @Nullable [] key;
    private int keyGroup;

    /** The {@link PositionDigest} of what is stored, if it was stored without output. */
    private byte @Nullable [] storedPosition;

    private Entry(Residual<InputT> residual) {
      this.residual = residual;
    }

    public Residual<InputT> residual() {
      return residual;
    }
  }

  private final OperatorContext context;
  private final ElementCodec<KV<InputT, KV<Object, Object>>> codec;
  private final UniqueIds ids;
  private final PriorityQueue<Entry<InputT>> queue =
      new PriorityQueue<>(
          Comparator.<Entry<InputT>>comparingLong(entry -> entry.residual.resumeAt())
              .thenComparingLong(entry -> entry.order));
  private final CountedHolds holds = new CountedHolds();
  private final Set<Entry<InputT>> unsaved = new LinkedHashSet<>();
  private long nextOrder;
  private long outputsAtLastSave;

  Residuals(OperatorContext context, ElementType<KV<InputT, KV<Object, Object>>> type) {
    this.context = context;
    this.codec = new ElementCodec<>(type);
    this.ids = new UniqueIds(context.epochs());
  }

  void restore(boolean dueAtOnce) {
    for (RangeScan scan = RangeScan.of(context.store(), KeySpace.RECORDS.prefix());
        scan.hasNext(); ) {
      ByteStore.Entry stored = scan.next();
      Residual<InputT> saved =
          decode(new ByteSource(stored.value()), context.time().outputWatermark(), codec);
      boolean due = !saved.hasEnded() && (dueAtOnce || saved.resumeAt() == NEVER);
      Entry<InputT> entry = add(due ? saved.resumingAt(0) : saved);
      entry.key = stored.key();
      entry.keyGroup = stored.keyGroup();
    }
    unsaved.clear();
  }

  static <InputT> Residual<InputT> decode(
      ByteSource in, long committed, ElementCodec<KV<InputT, KV<Object, Object>>> codec) {
    Element<KV<InputT, KV<Object, Object>>> work = codec.read(in);
    long watermark = in.readLong();
    long resumeAt = in.readLong();
    int flags = in.readByte();
    String note = in.hasMore() ? in.readString() : "";
    Residual<InputT> saved =
        new Residual<>(work, watermark, resumeAt, (flags & TRUNCATED) != 0, note);

    return (flags & ESTIMATOR_FOLLOWS) != 0 && committed > watermark
        ? saved.continued(saved.restriction(), Instant.ofEpochMilli(committed), committed)
        : saved;
  }

  Entry<InputT> add(Residual<InputT> residual) {
    Entry<InputT> entry = addTaken(residual);
    enqueue(entry);
    return entry;
  }

  /** Adds an entry that is held and saved, but does not run until it is enqueued. */
  Entry<InputT> addTaken(Residual<InputT> residual) {
    Entry<InputT> entry = new Entry<>(residual);
    entry.hold = holdAt(residual.watermark());
    holds.add(entry.hold);
    unsaved.add(entry);
    return entry;
  }

  /** Takes the next entry to run. It keeps its hold and stays saved until {@link #update}. */
  @Nullable Entry<InputT> takeDue(long now) {
    return nextDueAt() <= now ? queue.poll() : null;
  }

  /** Takes every entry that is waiting for its turn. */
  List<Entry<InputT>> takeAll() {
    List<Entry<InputT>> all = new ArrayList<>(queue);
    queue.clear();
    return all;
  }

  /** Records what remains of an entry that was taken, and returns whether anything remains. */
  boolean update(Entry<InputT> entry, @Nullable Residual<InputT> rest) {
    if (rest == null) {
      holds.remove(entry.hold);
      unsaved.remove(entry);
      if (entry.key != null) {
        context.store().delete(entry.key);
      }
      return false;
    }
    entry.residual = rest;
    advanceHold(entry, rest.watermark());
    unsaved.add(entry);
    return true;
  }

  void enqueue(Entry<InputT> entry) {
    entry.order = nextOrder++;
    queue.add(entry);
  }

  void advanceHold(Entry<InputT> entry, long watermark) {
    long hold = holdAt(watermark);
    if (hold > entry.hold) {
      holds.add(hold);
      holds.remove(entry.hold);
      entry.hold = hold;
    }
  }

  /** Only a residual that has ended lets the job finish. */
  private static long holdAt(long watermark) {
    return watermark == NEVER ? NEVER : Math.min(watermark, END_OF_TIME - 1);
  }

  void forEachQueued(Consumer<Residual<InputT>> action) {
    queue.forEach(entry -> action.accept(entry.residual));
  }

  long nextDueAt() {
    return queue.isEmpty() ? NEVER : queue.element().residual.resumeAt();
  }

  int queued() {
    return queue.size();
  }

  long hold() {
    return holds.earliest();
  }

  /**
   * Stores what has changed.
   *
   * @param outputs a count that rises whenever the DoFn emits
   */
  void save(long outputs) {
    boolean quiet = outputs == outputsAtLastSave;
    outputsAtLastSave = outputs;
    for (Entry<InputT> entry : unsaved) {
      boolean follows = quiet && estimatorFollows(entry.residual);
      byte[] position = quiet ? PositionDigest.of(entry.residual, follows, codec) : null;
      if (position == null || !Arrays.equals(position, entry.storedPosition)) {
        write(entry, follows);
        entry.storedPosition = position;
      }
    }
    unsaved.clear();
  }

  /** Whether the estimator's state is just the residual's watermark, which holds back the step. */
  private boolean estimatorFollows(Residual<InputT> residual) {
    return residual.estimatorState() instanceof Instant state
        && state.getMillis() == residual.watermark()
        && residual.watermark() >= context.time().outputWatermark();
  }

  private void write(Entry<InputT> entry, boolean estimatorFollows) {
    if (entry.key == null) {
      entry.keyGroup = spreadKeyGroup(entry.order, context.keyGroups());
      ByteSink key = KeySpace.RECORDS.newKey();
      ids.appendTo(key, entry.keyGroup);
      entry.key = key.toByteArray();
    }
    context.store().put(entry.keyGroup, entry.key, encode(entry.residual, estimatorFollows, codec));
  }

  static <InputT> byte[] encode(
      Residual<InputT> residual,
      boolean estimatorFollows,
      ElementCodec<KV<InputT, KV<Object, Object>>> codec) {
    ByteSink value = new ByteSink();
    codec.write(residual.work(), value);
    value.writeLong(residual.watermark());
    value.writeLong(residual.resumeAt());
    value.write(
        (residual.truncated() ? TRUNCATED : 0) | (estimatorFollows ? ESTIMATOR_FOLLOWS : 0));
    if (!residual.note().isEmpty()) {
      value.writeString(residual.note());
    }
    return value.toByteArray();
  }

  /**
   * Spreads restrictions over the task's key groups, so that more tasks would share them evenly.
   */
  static int spreadKeyGroup(long order, KeyGroupRange range) {
    long fraction = Integer.toUnsignedLong(Integer.reverse((int) order));
    return range.start() + (int) ((fraction * (range.end() - range.start())) >>> Integer.SIZE);
  }
}

package dev.strobe.operators.grouping;

import static dev.strobe.execution.operator.Timestamps.NEVER;

import dev.strobe.operators.element.ByteSink;
import dev.strobe.operators.element.ByteSource;
import dev.strobe.operators.element.ElementType;
import dev.strobe.operators.element.KeyedRecords;
import dev.strobe.operators.element.WindowRun;
import dev.strobe.operators.state.StateRow;
import dev.strobe.operators.state.TimeKind;
import java.util.ArrayList;
import java.util.List;
import org.apache.beam.sdk.transforms.windowing.IntervalWindow;
import org.jspecify.annotations.Nullable;

/**
 * A state row with one key's partial results in sliding windows.
 *
 * <pre>
 * to the end, slices: long next end, long last end, varlong window length (negated if drained),
 *   long timestamp, sized contents, as {@link CombineReduction} writes them
 * </pre>
 */
final class SliceRow<AccumT> extends StateRow {
  private static final int SLICE_BYTES = 80;

  /** The elements that share a run of windows. The windows before {@code nextEnd} have fired. */
  static final class Slice<AccumT> {
    long nextEnd;
    final long lastEnd;
    final long windowMillis;

    /** As {@link Pane#timestamp}. */
    long timestamp = NEVER;

    /** As {@link Pane#drained}. */
    boolean drained;

    // The accumulator is encoded when a window fires, since each window needs its own copy.
    private byte @Nullable [] encoded;
    private @Nullable AccumT decoded;
    private long bytes;

    Slice(long nextEnd, long lastEnd, long windowMillis) {
      this.nextEnd = nextEnd;
      this.lastEnd = lastEnd;
      this.windowMillis = windowMillis;
    }

    /** Reads all but the accumulator. */
    static <AccumT> Slice<AccumT> readHeader(ByteSource in) {
      long nextEnd = in.readLong();
      long lastEnd = in.readLong();
      long length = in.readVarLong();
      Slice<AccumT> slice = new Slice<>(nextEnd, lastEnd, Math.abs(length));
      slice.drained = length < 0;
      slice.timestamp = in.readLong();
      return slice;
    }

    void writeHeader(ByteSink out) {
      out.writeLong(nextEnd);
      out.writeLong(lastEnd);
      out.writeVarLong(drained ? -windowMillis : windowMillis);
      out.writeLong(timestamp);
    }
  }

  /** A window's result, merged from its slices. */
  record Merged<AccumT>(
      IntervalWindow window, AccumT accumulator, long timestamp, boolean drained) {}

  private final Reduction<AccumT, ?> reduction;
  private final List<Slice<AccumT>> slices = new ArrayList<>(2);
  private long nextEnd = NEVER;
  private long hold = NEVER;
  private long bytes;

  SliceRow(Id id, Reduction<AccumT, ?> reduction) {
    super(id);
    this.reduction = reduction;
  }

  /** Adds the record's value to the windows whose ends lie in the given range. */
  Slice<AccumT> add(KeyedRecords record, long firstEnd, long lastEnd, long windowMillis) {
    Slice<AccumT> slice = find(firstEnd, lastEnd, windowMillis);
    AccumT accumulator;
    if (slice == null) {
      slice = new Slice<>(firstEnd, lastEnd, windowMillis);
      slices.add(slice);
      nextEnd = Math.min(nextEnd, firstEnd);
      accumulator = reduction.start(record);
    } else {
      accumulator = reduction.add(contentsOf(slice), record);
    }
    slice.encoded = null;
    slice.decoded = accumulator;
    slice.drained |= record.isDrained();
    weigh(slice, reduction.heapBytes(accumulator));
    return slice;
  }

  /** Adds a slice that only this window has. Its accumulator stays encoded. */
  void restore(IntervalWindow window, byte[] accumulator, long timestamp) {
    long end = window.end().getMillis();
    Slice<AccumT> slice = new Slice<>(end, end, end - window.start().getMillis());
    ByteSink sized = new ByteSink(accumulator.length + 5);
    sized.writeSized(accumulator);
    slice.encoded = sized.toByteArray();
    slice.timestamp = timestamp;
    slices.add(slice);
    weigh(slice, slice.encoded.length);
  }

  void holdAt(long timestamp) {
    hold = Math.min(hold, timestamp);
  }

  /** Merges the earliest window from its slices, and moves them on to their next window. */
  Merged<AccumT> takeNextWindow(long periodMillis, PaneRules<AccumT, ?> rules) {
    List<Slice<AccumT>> parts = slicesOfNextWindow();
    IntervalWindow window = WindowRun.windowEndingAt(nextEnd, parts.get(0).windowMillis);
    AccumT accumulator = takeShare(parts.get(0), periodMillis);
    long timestamp = parts.get(0).timestamp;
    boolean drained = parts.get(0).drained;
    for (Slice<AccumT> slice : parts.subList(1, parts.size())) {
      accumulator = reduction.merge(accumulator, takeShare(slice, periodMillis));
      timestamp = rules.combine(timestamp, slice.timestamp);
      drained |= slice.drained;
    }
    slices.removeIf(slice -> slice.nextEnd > slice.lastEnd);
    recount();
    return new Merged<>(window, accumulator, timestamp, drained);
  }

  private List<Slice<AccumT>> slicesOfNextWindow() {
    List<Slice<AccumT>> parts = new ArrayList<>();
    for (Slice<AccumT> slice : slices) {
      if (slice.nextEnd == nextEnd
          && (parts.isEmpty() || slice.windowMillis == parts.get(0).windowMillis)) {
        parts.add(slice);
      }
    }
    return parts;
  }

  /** The slice's contents for its next window: a copy, unless that window is its last. */
  private AccumT takeShare(Slice<AccumT> slice, long periodMillis) {
    slice.nextEnd += periodMillis;
    if (slice.nextEnd <= slice.lastEnd) {
      encode(slice);
    }
    return contentsOf(slice);
  }

  /** Searches from the newest slice, to which an element nearly always belongs. */
  private @Nullable Slice<AccumT> find(long firstEnd, long lastEnd, long windowMillis) {
    for (int i = slices.size() - 1; i >= 0; i--) {
      Slice<AccumT> slice = slices.get(i);
      if (slice.lastEnd == lastEnd
          && slice.nextEnd == firstEnd
          && slice.windowMillis == windowMillis) {
        return slice;
      }
    }
    return null;
  }

  @SuppressWarnings("NullAway") // Null only if the CombineFn made it so.
  private AccumT contentsOf(Slice<AccumT> slice) {
    return slice.encoded == null
        ? slice.decoded
        : reduction.read(new ByteSource(slice.encoded), keyGroup());
  }

  private byte[] encode(Slice<AccumT> slice) {
    byte[] encoded = slice.encoded;
    if (encoded == null) {
      ByteSink out = new ByteSink(32);
      reduction.write(contentsOf(slice), out);
      encoded = out.toByteArray();
      slice.encoded = encoded;
      slice.decoded = null;
      weigh(slice, encoded.length);
    }
    return encoded;
  }

  private void weigh(Slice<AccumT> slice, long contentBytes) {
    bytes += SLICE_BYTES + contentBytes - slice.bytes;
    slice.bytes = SLICE_BYTES + contentBytes;
  }

  private void recount() {
    nextEnd = NEVER;
    hold = NEVER;
    bytes = 0;
    for (Slice<AccumT> slice : slices) {
      nextEnd = Math.min(nextEnd, slice.nextEnd);
      hold = Math.min(hold, slice.timestamp);
      bytes += slice.bytes;
    }
  }

  @Override
  protected long timeOf(TimeKind kind) {
    return switch (kind) {
      case EVENT_TIME ->
          nextEnd == NEVER ? NEVER : Math.min(nextEnd - 1, ElementType.END_OF_GLOBAL_WINDOW);
      case HOLD -> hold;
      case PROCESSING_TIME, SYNCHRONIZED_TIME -> NEVER;
    };
  }

  @Override
  protected boolean isEmpty() {
    return slices.isEmpty();
  }

  @Override
  protected long heapBytes() {
    return 80 + bytes;
  }

  @Override
  protected void write(ByteSink out) {
    for (Slice<AccumT> slice : slices) {
      slice.writeHeader(out);
      out.writeSized(encode(slice));
    }
    // The index must list the row under the times that reading it back will give.
    recount();
  }

  @Override
  protected void read(ByteSource in) {
    while (in.hasMore()) {
      Slice<AccumT> slice = Slice.readHeader(in);
      slice.encoded = in.readSized();
      weigh(slice, slice.encoded.length);
      slices.add(slice);
    }
    recount();
  }
}

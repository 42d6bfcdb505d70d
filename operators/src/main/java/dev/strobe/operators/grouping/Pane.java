package dev.strobe.operators.grouping;

import static dev.strobe.execution.operator.Timestamps.NEVER;

import dev.strobe.operators.element.ByteSink;
import dev.strobe.operators.element.ByteSource;
import dev.strobe.operators.element.Codec;
import dev.strobe.operators.element.KeyedRecords;
import java.util.Optional;
import org.apache.beam.sdk.transforms.windowing.BoundedWindow;
import org.apache.beam.sdk.transforms.windowing.PaneInfo;
import org.jspecify.annotations.Nullable;

/**
 * The grouping state of one key and window: its contents, trigger state and last firing.
 *
 * <pre>
 * byte flags (1: has contents, 2: has fired, 4: drained), varlong count, long timestamp,
 * long deadline,
 * as flagged: the last pane's info, the contents
 * </pre>
 */
final class Pane<C> {
  private static final int OWN_BYTES = 72;
  private static final Codec<PaneInfo> INFOS = Codec.of(PaneInfo.PaneInfoCoder.INSTANCE);

  BoundedWindow window;
  long maxTimestamp;

  /** Elements since the last firing. */
  long count;

  /** The next firing's timestamp, which is also the watermark hold, or {@code NEVER} if late. */
  long timestamp = NEVER;

  /** The time at which a processing-time trigger fires the pane. */
  long deadline = NEVER;

  @Nullable PaneInfo lastFired;

  /** Whether its window has yet to be merged with the key's others. */
  boolean unmerged;

  /** Whether a drain caused any of the elements in its contents. */
  boolean drained;

  // An accumulator may be null, so a flag says whether there is one.
  private boolean hasContents;
  private @Nullable C contents;
  private long contentBytes;

  Pane(BoundedWindow window) {
    this.window = window;
    this.maxTimestamp = window.maxTimestamp().getMillis();
  }

  void moveTo(BoundedWindow other) {
    window = other;
    maxTimestamp = other.maxTimestamp().getMillis();
  }

  void add(KeyedRecords record, Reduction<C, ?> reduction) {
    set(hasContents ? reduction.add(contents(), record) : reduction.start(record), reduction);
    count += reduction.countOf(record);
    drained |= record.isDrained();
  }

  /** Adds contents whose elements are counted already. */
  void restore(C more, Reduction<C, ?> reduction) {
    set(hasContents ? reduction.merge(contents(), more) : more, reduction);
  }

  /**
   * Takes over the other pane's elements and trigger state, but not its timestamp or last firing.
   */
  void absorb(Pane<C> other, Reduction<C, ?> reduction) {
    if (other.hasContents) {
      set(
          hasContents ? reduction.merge(contents(), other.contents()) : other.contents(),
          reduction);
    }
    count += other.count;
    drained |= other.drained;
    deadline = Math.min(deadline, other.deadline);
  }

  /** Returns the output of a firing, and discards the contents unless {@code keep} is set. */
  <OutputT> OutputT extract(Reduction<C, OutputT> reduction, boolean keep) {
    if (!hasContents) {
      return reduction.emptyOutput();
    }
    OutputT output = reduction.extract(contents());
    if (keep) {
      contents = reduction.detach(contents(), output);
    } else {
      discard(reduction);
    }
    return output;
  }

  void discard(Reduction<C, ?> reduction) {
    if (hasContents) {
      reduction.discard(contents());
    }
    hasContents = false;
    drained = false;
    contents = null;
    contentBytes = 0;
  }

  long heapBytes() {
    return OWN_BYTES + contentBytes;
  }

  Optional<C> contentsIfAny() {
    return Optional.ofNullable(contents);
  }

  void write(ByteSink out, ContentFormat<C> format) {
    out.write((hasContents ? 1 : 0) | (lastFired == null ? 0 : 2) | (drained ? 4 : 0));
    out.writeVarLong(count);
    out.writeLong(timestamp);
    out.writeLong(deadline);
    if (lastFired != null) {
      INFOS.write(lastFired, out);
    }
    if (hasContents) {
      format.write(contents(), out);
      contentBytes = format.heapBytes(contents());
    }
  }

  static <C> Pane<C> read(
      BoundedWindow window, ByteSource in, ContentFormat<C> format, int keyGroup) {
    Pane<C> pane = new Pane<>(window);
    int flags = in.readByte();
    pane.drained = (flags & 4) != 0;
    pane.count = in.readVarLong();
    pane.timestamp = in.readLong();
    pane.deadline = in.readLong();
    if ((flags & 2) != 0) {
      pane.lastFired = INFOS.read(in);
    }
    if ((flags & 1) != 0) {
      pane.set(format.read(in, keyGroup), format);
    }
    return pane;
  }

  @SuppressWarnings("NullAway") // Null only if the CombineFn made it so.
  private C contents() {
    return contents;
  }

  private void set(C updated, ContentFormat<C> format) {
    // Most contents change in place, and skipping the assignment avoids the GC's write barrier.
    if (updated != contents) {
      contents = updated;
    }
    hasContents = true;
    contentBytes = format.heapBytes(updated);
  }
}

package dev.strobe.operators.grouping;

import static dev.strobe.execution.operator.Timestamps.NEVER;
import static dev.strobe.execution.operator.Timestamps.START_OF_TIME;

import dev.strobe.operators.cells.SystemCells;
import dev.strobe.operators.element.ByteSource;
import dev.strobe.operators.element.Codec;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.Consumer;
import org.apache.beam.sdk.coders.BitSetCoder;
import org.apache.beam.sdk.coders.VarLongCoder;
import org.apache.beam.sdk.state.TimeDomain;
import org.apache.beam.sdk.transforms.windowing.BoundedWindow;
import org.apache.beam.sdk.transforms.windowing.PaneInfo;
import org.jspecify.annotations.Nullable;

/**
 * What Beam's {@code ReduceFnRunner} keeps in one window of one key, by the tags of its state.
 * Values are in their coders' nested encoding.
 *
 * <p>If windows merge, the buffer, the count and the holds of an open window may be in other
 * windows, its state windows. The rest is always its own.
 */
public final class WindowState {
  public static final String BUFFER = "buf";
  public static final String PANE_INFO = "paneInfo";
  public static final String FINISHED_TRIGGERS = "closed";
  public static final String COUNT = "count";
  public static final String DEADLINE = "delayed";
  public static final String HOLD = "hold";
  public static final String EXPIRY_HOLD = "extra";

  /** The map from a key's open windows to their state windows, which belongs to no window. */
  public static final String MERGING_WINDOWS = "tree";

  /** In place of a trigger's index, for state of the window itself. */
  public static final int NO_TRIGGER = SystemCells.WINDOW;

  private static final Codec<PaneInfo> PANES = Codec.of(PaneInfo.PaneInfoCoder.INSTANCE);
  private static final Codec<BitSet> BITS = Codec.of(BitSetCoder.of());
  private static final Codec<Long> COUNTS = Codec.of(VarLongCoder.of());

  /** A GroupByKey's values in the order in which they came, or a combine's one accumulator. */
  public interface Buffer {
    void forEach(Consumer<byte[]> action);

    default byte[] only() {
      List<byte[]> all = new ArrayList<>(1);
      forEach(all::add);
      return all.get(0);
    }
  }

  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  record Value(String tag, int trigger, byte[] encoded) {}

  record Timer(TimeDomain domain, long time) {}

  final BoundedWindow window;
  final List<Value> values = new ArrayList<>(2);
  final List<Timer> timers = new ArrayList<>(2);
  @Nullable Buffer buffer;
  long hold = NEVER;
  boolean holdsUntilExpiry;

  /** The elements since the last firing, which only an accumulating window counts. */
  long count;

  @Nullable PaneInfo lastFired;
  boolean closed;

  // A simple trigger has at most one of each.
  long triggerCount;
  long deadline = NEVER;

  public WindowState(BoundedWindow window) {
    this.window = window;
  }

  public void setBuffer(Buffer contents) {
    buffer = contents;
  }

  public void addTimer(TimeDomain domain, long time) {
    timers.add(new Timer(domain, time));
  }

  public void setHold(String tag, long timestamp) {
    switch (tag) {
      case HOLD -> hold = timestamp;
      case EXPIRY_HOLD -> holdsUntilExpiry = true;
      default -> throw new IllegalArgumentException("Groupings have no hold \"" + tag + "\"");
    }
  }

  /** Sets any state but the buffer and the holds. */
  public void setValue(String tag, int trigger, byte[] encoded) {
    switch (tag) {
      case PANE_INFO -> lastFired = PANES.fromBytes(encoded);
      case FINISHED_TRIGGERS -> closed = BITS.fromBytes(encoded).get(0);
      case DEADLINE -> {
        ByteSource in = new ByteSource(encoded);
        deadline = in.readBoolean() ? in.readSortableLong() : NEVER;
      }
      case COUNT -> {
        if (trigger == NO_TRIGGER) {
          count = COUNTS.fromBytes(encoded);
        } else {
          triggerCount = COUNTS.fromBytes(encoded);
        }
      }
      default -> throw new IllegalArgumentException("Groupings have no state \"" + tag + "\"");
    }
    values.removeIf(value -> value.trigger() == trigger && value.tag().equals(tag));
    values.add(new Value(tag, trigger, encoded));
  }

  /** A time that the grouping's input watermark is known to have reached. */
  public long leastWatermark() {
    return lastFired == null || lastFired.getTiming() == PaneInfo.Timing.EARLY
        ? START_OF_TIME
        : window.maxTimestamp().getMillis() + 1;
  }

  /** Whether it is still to expire, as is each window from its first element until it is merged. */
  boolean hasEventTimer() {
    for (Timer timer : timers) {
      if (timer.domain() == TimeDomain.EVENT_TIME) {
        return true;
      }
    }
    return false;
  }

  /** Leaves only what another window may use. Beam never collects the rest of a merged window. */
  void dropOwnState() {
    values.removeIf(value -> value.trigger() != NO_TRIGGER || !value.tag().equals(COUNT));
    timers.clear();
    lastFired = null;
    closed = false;
    triggerCount = 0;
    deadline = NEVER;
  }

  /** Turns accumulated values into those of a discarding window: the ones that have not fired. */
  void dropFiredValues() {
    Buffer all = buffer;
    long unfired = count;
    count = 0;
    values.removeIf(value -> value.trigger() == NO_TRIGGER && value.tag().equals(COUNT));
    if (all == null || unfired == 0) {
      buffer = null;
      return;
    }
    buffer =
        action -> {
          long[] left = {0};
          all.forEach(value -> left[0]++);
          all.forEach(
              value -> {
                if (left[0]-- <= unfired) {
                  action.accept(value);
                }
              });
        };
  }
}

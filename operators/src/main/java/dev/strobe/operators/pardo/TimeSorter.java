package dev.strobe.operators.pardo;

import dev.strobe.execution.operator.Receiver;
import dev.strobe.operators.cells.CellRow;
import dev.strobe.operators.cells.RowTimer;
import dev.strobe.operators.element.ByteSink;
import dev.strobe.operators.element.ByteSource;
import dev.strobe.operators.element.Element;
import dev.strobe.operators.element.ElementCodec;
import dev.strobe.operators.element.ElementType;
import dev.strobe.operators.layout.StateField;
import dev.strobe.operators.state.SortedEntries;
import dev.strobe.operators.state.TimeKeys;
import java.util.Map;
import org.apache.beam.sdk.state.TimeDomain;

/**
 * Sorts a row's elements for {@code @RequiresTimeSortedInput}. A timer releases each element when
 * no earlier one can come, and so in order with the DoFn's own timers.
 */
public final class TimeSorter<T> {
  private static final String STATE = StateField.SORTED_INPUT;

  /** No DoFn's timer can have this family, since Beam prefixes the names that DoFns declare. */
  public static final RowTimer.Name TIMER = new RowTimer.Name(TimeDomain.EVENT_TIME, "sort", "");

  private final ElementCodec<T> codec;
  private final long allowedLateness;
  private final ByteSink buffer = new ByteSink();

  public TimeSorter(ElementType<T> type) {
    this.codec = new ElementCodec<>(type);
    this.allowedLateness = type.windowing().getAllowedLateness().getMillis();
  }

  static boolean isOwn(RowTimer timer) {
    return timer.name().equals(TIMER);
  }

  boolean isTooLate(Element<T> element, long watermark) {
    return watermark - element.getTimestamp().getMillis() > allowedLateness;
  }

  public void add(CellRow row, Element<T> element, long windowExpiry) {
    long timestamp = element.getTimestamp().getMillis();
    SortedEntries entries = row.privateEntries(STATE);
    codec.write(element, buffer.reset());
    entries.put(TimeKeys.next(entries, timestamp), buffer.toByteArray());
    RowTimer pending = row.timer(TIMER);
    if (pending == null || timestamp < pending.outputTime()) {
      schedule(row, timestamp, windowExpiry);
    }
  }

  /** Releases the elements that the timer was set for, which all have its output time. */
  void releaseEarliest(CellRow row, RowTimer timer, long windowExpiry, Receiver<Element<T>> to) {
    SortedEntries entries = row.privateEntries(STATE);
    byte[] from = TimeKeys.startOf(timer.outputTime());
    byte[] end = TimeKeys.startOf(timer.outputTime() + 1);
    for (Map.Entry<byte[], byte[]> entry : entries.snapshot(from, end)) {
      to.accept(codec.read(new ByteSource(entry.getValue())));
    }
    entries.removeRange(from, end);
    Map.Entry<byte[], byte[]> next = entries.first(end, null);
    if (next != null) {
      schedule(row, TimeKeys.timeOf(next.getKey()), windowExpiry);
    }
  }

  private void schedule(CellRow row, long timestamp, long windowExpiry) {
    long time =
        allowedLateness > windowExpiry - timestamp ? windowExpiry : timestamp + allowedLateness;
    row.setTimer(TIMER, time, timestamp);
  }
}

package dev.strobe.operators.pardo;

import static dev.strobe.execution.operator.Timestamps.END_OF_TIME;
import static java.util.Objects.requireNonNull;

import dev.strobe.execution.operator.Deadline;
import dev.strobe.execution.operator.OperatorContext;
import dev.strobe.execution.operator.Receiver;
import dev.strobe.operators.cells.CellRow;
import dev.strobe.operators.cells.RowTimer;
import dev.strobe.operators.element.Element;
import dev.strobe.operators.element.ElementType;
import dev.strobe.operators.element.KeyHasher;
import dev.strobe.operators.layout.Layout;
import dev.strobe.operators.poison.OpenedLetter;
import dev.strobe.operators.state.KeyedOperator;
import dev.strobe.operators.state.RowIds;
import dev.strobe.operators.state.StateRow;
import dev.strobe.operators.state.TimeKind;
import dev.strobe.operators.view.SideInputs;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.coders.KvCoder;
import org.apache.beam.sdk.state.TimeDomain;
import org.apache.beam.sdk.transforms.windowing.BoundedWindow;
import org.apache.beam.sdk.values.KV;
import org.jspecify.annotations.Nullable;

/**
 * Drives a DoFn of any SDK that has state or timers. It drops late elements, sorts input by time if
 * the DoFn asks for that, fires timers in order and expires windows. A subclass makes the calls.
 */
public abstract class StatefulOperator<K, V> extends KeyedOperator<CellRow>
    implements Receiver<Element<KV<K, V>>>, SideInputs.User {
  protected final Coder<K> keyCoder;
  protected final KeyedRows<K> keyed;
  private final WindowExpiry expiry;
  private final @Nullable TimeSorter<KV<K, V>> sorter;

  protected StatefulOperator(
      OperatorContext context,
      String transform,
      ElementType<KV<K, V>> input,
      Layout.Expiry expiryKind,
      boolean sortsInput) {
    super(context, transform, new RowIds(keyCoderOf(input), input.windowCoder()));
    this.keyCoder = keyCoderOf(input);
    this.expiry = new WindowExpiry(expiryKind, input.windowing().getAllowedLateness().getMillis());
    this.keyed = new KeyedRows<>(rows, keyCoder, expiry);
    this.sorter = sortsInput ? new TimeSorter<>(input) : null;
  }

  private static <K, V> Coder<K> keyCoderOf(ElementType<KV<K, V>> input) {
    return ((KvCoder<K, V>) input.coder()).getKeyCoder();
  }

  /** Whether an element's row is selected for {@link #onElement}, which may mean loading it. */
  protected boolean elementsNeedTheirRow() {
    return true;
  }

  protected abstract void onElement(Element<KV<K, V>> element);

  /** Hands the DoFn a timer that has been removed from the selected row. */
  protected abstract void onTimer(CellRow row, RowTimer timer);

  /**
   * Fires the selected row's processing-time timers early, because the input has ended. Dropping
   * them would lose whatever they were to flush. Each fires only once, since such a timer may set
   * itself for ever.
   *
   * @return whether they have all fired, so that the row can expire now
   */
  protected abstract boolean flushTimers(CellRow row);

  /** Calls the DoFn's expiration callback, if it has one, and drops or releases the row. */
  protected abstract void expire(CellRow row);

  /** Whether an event-time timer still fires before its row expires. */
  protected boolean firesBeforeExpiry(RowTimer timer, CellRow row) {
    return timer.time() <= row.expiry();
  }

  @Override
  protected final CellRow newRow(StateRow.Id id) {
    return new CellRow(id, overflow);
  }

  /** Whether the step would drop an element of this window and timestamp as late. */
  protected final boolean isTooLate(BoundedWindow window, @Nullable Element<KV<K, V>> element) {
    return expiry.of(window) < watermark
        || (sorter != null && element != null && sorter.isTooLate(element, watermark));
  }

  protected final boolean sortsInput() {
    return sorter != null;
  }

  /**
   * Returns the state row that a dead letter is for, or null if another task has that row.
   *
   * @throws OpenedLetter.Refusal if it comes too late
   */
  protected final StateRow.@Nullable Id rowToEnter(OpenedLetter<KV<K, V>> letter, Deadline deadline)
      throws OpenedLetter.Refusal {
    Element<KV<K, V>> element = letter.element();
    BoundedWindow first = letter.windows().get(0);
    StateRow.Id row =
        element == null
            ? keyed.idOfEncoded(letter.key(), first)
            : keyed.idOf(element.getValue().getKey(), first);
    if (!context.keyGroups().contains(KeyHasher.keyGroupOf(row.hash()))) {
      return null;
    }
    if (letter.windows().stream().anyMatch(window -> isTooLate(window, element))) {
      throw new OpenedLetter.Refusal("Its window has expired, and the key's state is gone.");
    }
    letter.checkInTime(time, deadline);
    return row;
  }

  /** Takes an element that is in one window. */
  protected final void admit(Element<KV<K, V>> element) {
    long windowExpiry = expiry.of(element.window());
    if (windowExpiry < watermark || (sorter != null && sorter.isTooLate(element, watermark))) {
      countDropped(1);
      return;
    }
    if (element.getTimestamp().getMillis() < watermark) {
      countLate(1);
    }
    if (sorter != null || elementsNeedTheirRow()) {
      CellRow row = keyed.select(element.getValue().getKey(), element.window());
      if (sorter == null) {
        onElement(element);
      } else {
        sorter.add(row, element, windowExpiry);
      }
      keyed.release(row);
    } else {
      onElement(element);
    }
  }

  @Override
  protected void wake(CellRow woken, TimeKind due) throws Exception {
    CellRow row = keyed.select(woken);
    boolean inEventTime = due == TimeKind.EVENT_TIME;
    RowTimer timer =
        row.firstTimer(inEventTime ? TimeDomain.EVENT_TIME : TimeDomain.PROCESSING_TIME);
    if (timer != null && (!inEventTime || firesBeforeExpiry(timer, row))) {
      fire(row, timer);
      keyed.release(row);
    } else if (watermark >= END_OF_TIME && time.followsWallClock() && !flushTimers(row)) {
      keyed.release(row);
    } else {
      expire(row);
    }
  }

  /** Fires a timer of the selected row. */
  protected void fire(CellRow row, RowTimer timer) {
    row.removeTimer(timer.name());
    if (sorter != null && TimeSorter.isOwn(timer)) {
      sorter.releaseEarliest(row, timer, expiry.of(requireNonNull(row.window())), this::onElement);
    } else {
      onTimer(row, timer);
    }
  }
}

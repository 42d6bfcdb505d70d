package dev.strobe.operators.state;

import static dev.strobe.execution.operator.Time.NEVER;
import static dev.strobe.execution.operator.Time.END_OF_TIME;
import java.util.List;
import org.jspecify.annotations.Nullable;
import dev.strobe.execution.operator.OperatorContext;
import dev.strobe.execution.operator.OperatorTime;
import dev.strobe.operators.job.UserCodeOperator;

/** An operator whose state is rows in a {@link RowCache}. It wakes each row when its time comes. */
public abstract class KeyedOperator<R extends StateRow> extends UserCodeOperator {
  /** A long run of timers pauses this often, so that output, input and barriers get a turn. */
  private static final long SLICE_MILLIS = 20;

  private static final int ROWS_PER_CLOCK_CHECK = 32;

  protected final OperatorTime time;
  protected final Overflow overflow;
  protected final RowCache<R> rows;

  /** The input watermark as of the last {@link #work}, which is what new elements are judged by. */
  protected long watermark;

  protected KeyedOperator(OperatorContext context, String transform, RowIds ids) {
    super(context, transform);
    this.time = context.time();
    this.overflow = new Overflow(context.store(), context.epochs());
    this.rows = new RowCache<>(context.store(), overflow, context.memory(), ids, this::newRow);
    this.watermark = time.inputWatermark();
  }

  protected abstract R newRow(StateRow.Id id);

  /** Handles a row whose time of that kind has passed. It must move that time on or remove it. */
  protected abstract void wake(R row, Due due) throws Exception;

  /** Completes whatever was put off while taking in elements. The watermark is still theirs. */
  protected void settle() throws Exception {}

  @Override
  public boolean work() throws Exception {
    settle();
    watermark = time.inputWatermark();
    Due due = nextDue();
    if (due == null) {
      return false;
    }
    long pauseAt = time.clock().ticks() + SLICE_MILLIS;
    for (int woken = 1; due != null; woken++) {
      wake(rows.first(due), due);
      shrinkIfNeeded();
      if (woken % ROWS_PER_CLOCK_CHECK == 0 && time.clock().ticks() >= pauseAt) {
        break;
      }
      due = nextDue();
    }
    return true;
  }

  /** Call it only between elements: rows that were in use may be gone afterwards. */
  protected void shrinkIfNeeded() throws Exception {
    rows.shrinkIfNeeded();
  }

  /** Processing time comes first: those timers were due before the watermark moved. */
  private @Nullable Due nextDue() {
    long processing = rows.earliest(Due.PROCESSING_TIME);
    if (processing != NEVER && processing < time.processingTime()) {
      return Due.PROCESSING_TIME;
    }
    long synchronizedTime = rows.earliest(Due.SYNCHRONIZED_TIME);
    if (synchronizedTime != NEVER && synchronizedTime < time.synchronizedProcessingTime()) {
      return Due.SYNCHRONIZED_TIME;
    }
    return rows.earliest(Due.EVENT_TIME) < watermark ? Due.EVENT_TIME : null;
  }

  @Override
  public boolean hasBacklog() {
    return watermark < time.inputWatermark() || nextDue() != null;
  }

  @Override
  public long wakeUpAt() {
    long wakeUpAt = time.ticksAfter(rows.earliest(Due.PROCESSING_TIME));
    long synchronizedTime = rows.earliest(Due.SYNCHRONIZED_TIME);
    // Once the clock has passed it, only news from upstream can help, and that wakes the task.
    boolean waitsForClock =
        synchronizedTime >= time.processingTime()
            || synchronizedTime < time.synchronizedProcessingTime();
    return waitsForClock ? Math.min(wakeUpAt, time.ticksAfter(synchronizedTime)) : wakeUpAt;
  }

  @Override
  public long eventTimeHold() {
    // Until work() has seen a new watermark, elements are still accepted under the old one.
    return Math.min(watermark, Math.min(rows.earliest(Due.EVENT_TIME), rows.earliest(Due.HOLD)));
  }

  @Override
  public String describeHold() {
    Due due = rows.earliest(Due.HOLD) < rows.earliest(Due.EVENT_TIME) ? Due.HOLD : Due.EVENT_TIME;
    return rows.earliest(due) == NEVER
        ? "an open bundle"
        : "a timer or an unfired pane of key group " + rows.first(due).keyGroup();
  }

  @Override
  public long processingTimeHold() {
    return Math.min(rows.earliest(Due.PROCESSING_TIME), rows.earliest(Due.SYNCHRONIZED_TIME));
  }

  @Override
  protected List<byte[]> saveState() throws Exception {
    if (time.outputWatermark() >= END_OF_TIME) {
      rows.clear();
    } else {
      rows.save();
    }
    return List.of();
  }
}

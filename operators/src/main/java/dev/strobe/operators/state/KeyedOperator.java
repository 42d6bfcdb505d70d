package dev.strobe.operators.state;

import static dev.strobe.execution.operator.Timestamps.END_OF_TIME;
import static dev.strobe.execution.operator.Timestamps.NEVER;
import static dev.strobe.execution.operator.Timestamps.START_OF_TIME;

import dev.strobe.execution.operator.OperatorContext;
import dev.strobe.execution.operator.OperatorTime;
import dev.strobe.operators.shared.UserCodeOperator;
import java.util.List;
import org.apache.beam.sdk.transforms.windowing.IntervalWindow;

/** An operator that keeps state rows in a {@link RowCache}, and wakes each row when it is due. */
public abstract class KeyedOperator<R extends StateRow> extends UserCodeOperator {
  /** Firing pauses after this time, so that the task can handle output, input and barriers. */
  private static final long MAX_FIRING_MILLIS = 20;

  private static final long LINGER_MILLIS = 50;
  private static final int ROWS_PER_CLOCK_CHECK = 32;

  protected final OperatorTime time;
  protected final Overflow overflow;
  protected final RowCache<R> rows;

  /** The input watermark at the last {@link #work}. It decides whether new elements are late. */
  protected long watermark;

  /** Set only while synchronized timers fire, so that an element alone never fires a trigger. */
  private long synchronizedTime = START_OF_TIME;

  private long processingTime = Long.MIN_VALUE;
  private boolean firesProcessingTimers;
  private long lingerUntil = NEVER;
  private boolean holdsSynchronizedTime;

  protected KeyedOperator(OperatorContext context, String transform, RowIds ids) {
    super(context, transform);
    this.time = context.time();
    this.overflow = new Overflow(context.store(), context.epochs());
    this.rows = new RowCache<>(context.store(), overflow, context.memory(), ids, this::newRow);
    this.watermark = time.inputWatermark();
  }

  protected abstract R newRow(StateRow.Id id);

  /** The input watermark as elements and timers see it. */
  public final long watermark() {
    return watermark;
  }

  public final long synchronizedTime() {
    return synchronizedTime;
  }

  /**
   * The processing time as timers and triggers see it. While they fire, it is no earlier than the
   * time that made them due, even if the wall clock has been set back since.
   */
  public final long processingTime() {
    long now = time.processingTime();
    return firesProcessingTimers ? Math.max(now, processingTime) : now;
  }

  /** Handles a row whose time of this kind has passed, and must advance or remove that time. */
  protected abstract void wake(R row, TimeKind kind) throws Exception;

  /** Finishes work that was deferred while accepting elements, before the watermark advances. */
  protected void processPending() throws Exception {}

  /**
   * Processing-time timers that are due fire before the watermark advances. Synchronized ones fire
   * after it, so that a pane that came with the watermark is not passed on as early.
   */
  @Override
  public boolean work() throws Exception {
    processPending();
    if (!isDue(TimeKind.PROCESSING_TIME, processingTime)) {
      // Read only between rounds, so that timers that keep falling due cannot starve event time.
      processingTime = time.processingTime();
    }
    // Downstream stages detect the end of a round of firing only if they saw its hold first.
    if (!holdsSynchronizedTime && isDue(TimeKind.PROCESSING_TIME, processingTime)) {
      holdsSynchronizedTime = true;
      return true;
    }
    firesProcessingTimers = true;
    boolean woke = wakeDueRows(TimeKind.PROCESSING_TIME, processingTime);
    firesProcessingTimers = false;
    holdsSynchronizedTime = rows.earliest(TimeKind.PROCESSING_TIME) != NEVER;
    if (isDue(TimeKind.PROCESSING_TIME, processingTime) || delaysEndOfTime(woke)) {
      return woke;
    }
    watermark = time.inputWatermark();
    woke |= wakeDueRows(TimeKind.EVENT_TIME, watermark);
    if (rows.earliest(TimeKind.SYNCHRONIZED_TIME) != NEVER) {
      synchronizedTime = time.synchronizedProcessingTime();
      woke |= wakeDueRows(TimeKind.SYNCHRONIZED_TIME, synchronizedTime);
      synchronizedTime = START_OF_TIME;
    }
    return woke;
  }

  private boolean wakeDueRows(TimeKind kind, long now) throws Exception {
    if (!isDue(kind, now)) {
      return false;
    }
    long pauseAt = time.clock().ticks() + MAX_FIRING_MILLIS;
    for (int woken = 1; isDue(kind, now); woken++) {
      wake(rows.first(kind), kind);
      shrinkIfNeeded();
      if (woken % ROWS_PER_CLOCK_CHECK == 0 && time.clock().ticks() >= pauseAt) {
        break;
      }
    }
    return true;
  }

  private boolean isDue(TimeKind kind, long now) {
    return rows.earliest(kind) < now;
  }

  /** Evicts rows if memory is short. Call it only between elements, when no row is in use. */
  protected void shrinkIfNeeded() throws Exception {
    rows.shrinkIfNeeded();
  }

  /**
   * Whether to wait briefly before moving to the end of time. A stored exchange delivers the last
   * element and the end of time together, however far apart they were sent. The wait lets timers
   * with short delays fire in a round of their own, as they would in real time.
   */
  private boolean delaysEndOfTime(boolean justFired) {
    if (watermark >= END_OF_TIME
        || time.inputWatermark() < END_OF_TIME
        || !time.followsWallClock()) {
      return false;
    }
    lingerUntil = Math.min(lingerUntil, processingTime + LINGER_MILLIS);
    return isDue(TimeKind.PROCESSING_TIME, lingerUntil)
        || (justFired && processingTime < lingerUntil);
  }

  @Override
  public boolean hasBacklog() {
    return hasDueRows();
  }

  private boolean hasDueRows() {
    return watermark < time.inputWatermark()
        || isDue(TimeKind.EVENT_TIME, watermark)
        || isDue(TimeKind.PROCESSING_TIME, time.processingTime())
        || isDue(TimeKind.SYNCHRONIZED_TIME, time.synchronizedProcessingTime());
  }

  @Override
  public long wakeUpAt() {
    if (hasDueRows()) {
      return time.clock().ticks();
    }
    long next = rows.earliest(TimeKind.PROCESSING_TIME);
    long synchronizedTimer = rows.earliest(TimeKind.SYNCHRONIZED_TIME);
    // After the lag, only progress upstream can make the timer due, and that wakes the task.
    if (synchronizedTimer < END_OF_TIME
        && synchronizedTimer + OperatorTime.SYNCHRONIZATION_LAG_MILLIS >= time.processingTime()) {
      next = Math.min(next, synchronizedTimer + OperatorTime.SYNCHRONIZATION_LAG_MILLIS);
    }
    return time.ticksAfter(next);
  }

  @Override
  public long eventTimeHold() {
    // Until work() has seen a new watermark, elements are still accepted under the old one.
    return Math.min(
        watermark, Math.min(rows.earliest(TimeKind.EVENT_TIME), rows.earliest(TimeKind.HOLD)));
  }

  @Override
  public String describeHold() {
    TimeKind kind =
        rows.earliest(TimeKind.HOLD) < rows.earliest(TimeKind.EVENT_TIME)
            ? TimeKind.HOLD
            : TimeKind.EVENT_TIME;
    long hold = rows.earliest(kind);
    if (hold > time.outputWatermark()) {
      return "an open bundle";
    }
    // This text goes to logs, so it has neither the key nor its group, which narrows guesses.
    StateRow row = rows.first(kind);
    return "%s, of a key%s"
        .formatted(
            row.describeHoldAt(hold),
            row.window() instanceof IntervalWindow window ? " in the window " + window : "");
  }

  @Override
  public long processingTimeHold() {
    return Math.min(
        rows.earliest(TimeKind.PROCESSING_TIME), rows.earliest(TimeKind.SYNCHRONIZED_TIME));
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

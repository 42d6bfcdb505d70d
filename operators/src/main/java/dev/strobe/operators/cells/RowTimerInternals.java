package dev.strobe.operators.cells;

import static dev.strobe.execution.operator.Timestamps.NEVER;

import dev.strobe.execution.operator.OperatorTime;
import dev.strobe.operators.state.KeyedOperator;
import org.apache.beam.repackaged.strobe.runners.core.StateNamespace;
import org.apache.beam.repackaged.strobe.runners.core.TimerInternals;
import org.apache.beam.sdk.state.TimeDomain;
import org.joda.time.Instant;

/** Beam's {@link TimerInternals} for the key that a {@link RowAccess} has selected. */
public final class RowTimerInternals implements TimerInternals {
  private final RowAccess rows;
  private final OperatorTime time;
  private final KeyedOperator<?> operator;

  public RowTimerInternals(RowAccess rows, OperatorTime time, KeyedOperator<?> operator) {
    this.rows = rows;
    this.time = time;
    this.operator = operator;
  }

  @Override
  public void setTimer(
      StateNamespace namespace,
      String timerId,
      String timerFamilyId,
      Instant target,
      Instant outputTimestamp,
      TimeDomain domain) {
    rows.row(namespace)
        .setTimer(
            new RowTimer.Name(domain, timerFamilyId, timerId),
            target.getMillis(),
            outputTimestamp.getMillis());
  }

  /** Sets a trigger's timer. It needs no watermark hold, because the trigger's pane has one. */
  @Override
  public void setTimer(TimerData timer) {
    rows.row(timer.getNamespace()).setTimer(nameOf(timer), timer.getTimestamp().getMillis(), NEVER);
  }

  @Override
  public void deleteTimer(
      StateNamespace namespace, String timerId, String timerFamilyId, TimeDomain domain) {
    rows.row(namespace).removeTimer(new RowTimer.Name(domain, timerFamilyId, timerId));
  }

  @Override
  public void deleteTimer(StateNamespace namespace, String timerId, String timerFamilyId) {
    for (TimeDomain domain : TimeDomain.values()) {
      deleteTimer(namespace, timerId, timerFamilyId, domain);
    }
  }

  /**
   * Beam deletes a window's last event-time timer only when it merges the window into another. It
   * leaves some trigger state behind that nothing would collect, so this method clears that state.
   */
  @Override
  public void deleteTimer(TimerData timer) {
    CellRow row = rows.row(timer.getNamespace());
    boolean wasLive = row.firstTimer(TimeDomain.EVENT_TIME) != null;
    row.removeTimer(nameOf(timer));
    if (wasLive && row.firstTimer(TimeDomain.EVENT_TIME) == null) {
      row.clearTrigger();
    }
  }

  private static RowTimer.Name nameOf(TimerData timer) {
    return new RowTimer.Name(timer.getDomain(), timer.getTimerFamilyId(), timer.getTimerId());
  }

  @Override
  public Instant currentProcessingTime() {
    return Instant.ofEpochMilli(operator.processingTime());
  }

  @Override
  public Instant currentSynchronizedProcessingTime() {
    return Instant.ofEpochMilli(operator.synchronizedTime());
  }

  @Override
  public Instant currentInputWatermarkTime() {
    return Instant.ofEpochMilli(operator.watermark());
  }

  @Override
  public Instant currentOutputWatermarkTime() {
    return Instant.ofEpochMilli(time.outputWatermark());
  }
}

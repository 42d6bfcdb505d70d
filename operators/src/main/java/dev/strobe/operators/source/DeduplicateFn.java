package dev.strobe.operators.source;

import org.apache.beam.sdk.coders.BooleanCoder;
import org.apache.beam.sdk.state.StateSpec;
import org.apache.beam.sdk.state.StateSpecs;
import org.apache.beam.sdk.state.TimeDomain;
import org.apache.beam.sdk.state.Timer;
import org.apache.beam.sdk.state.TimerSpec;
import org.apache.beam.sdk.state.TimerSpecs;
import org.apache.beam.sdk.state.ValueState;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.values.KV;
import org.joda.time.Duration;
import org.joda.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * Drops a record whose id was seen in the last ten minutes, for sources that may repeat records.
 *
 * <p>A crash between a commit and its acknowledgement makes the source repeat committed records,
 * but only once their lease is over, and perhaps behind a backlog. So the ids from before a restart
 * are kept for a day after it.
 */
public final class DeduplicateFn<T> extends DoFn<KV<byte[], T>, T> {
  static final String SEEN = "seen";
  static final String FORGET = "forget";
  static final Duration RETENTION = Duration.standardMinutes(10);
  private static final Duration RETENTION_AFTER_RESTART = Duration.standardDays(1);

  @StateId(SEEN)
  @SuppressWarnings("unused") // Beam reads it by reflection.
  private final StateSpec<ValueState<Boolean>> seenSpec = StateSpecs.value(BooleanCoder.of());

  @TimerId(FORGET)
  @SuppressWarnings("unused") // Beam reads it by reflection.
  private final TimerSpec forgetSpec = TimerSpecs.timer(TimeDomain.PROCESSING_TIME);

  /** When this copy was first called, in processing time. */
  private transient @Nullable Instant runningSince;

  @ProcessElement
  public void process(
      ProcessContext context,
      @StateId(SEEN) ValueState<Boolean> seen,
      @TimerId(FORGET) Timer forget) {
    if (runningSince == null) {
      runningSince = forget.getCurrentRelativeTime();
    }
    boolean isNew = seen.read() == null;
    if (context.element().getKey().length > 0) {
      // A repeat renews its id, since its own acknowledgement can be lost too.
      seen.write(true);
      forget.withNoOutputTimestamp().offset(RETENTION).setRelative();
    }
    if (isNew) {
      context.output(context.element().getValue());
    }
  }

  @OnTimer(FORGET)
  public void forget(
      OnTimerContext context,
      @StateId(SEEN) ValueState<Boolean> seen,
      @TimerId(FORGET) Timer forget) {
    Instant now = forget.getCurrentRelativeTime();
    if (runningSince == null) {
      runningSince = now;
    }
    // An id that is kept for a day already is not kept anew by each later restart, without end.
    boolean seenBeforeRestart = context.fireTimestamp().minus(RETENTION).isBefore(runningSince);
    Instant earliest = runningSince.plus(RETENTION_AFTER_RESTART);
    if (seenBeforeRestart && now.isBefore(earliest)) {
      forget.withNoOutputTimestamp().offset(new Duration(now, earliest)).setRelative();
    } else {
      seen.clear();
    }
  }
}

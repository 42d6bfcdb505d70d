package dev.strobe.runner.state;

import dev.strobe.operators.stored.DeclaredTimer;
import java.io.Serializable;
import org.apache.beam.sdk.state.TimeDomain;
import org.joda.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A DoFn's timer in a checkpoint.
 *
 * @param id its {@code @TimerId}, or its {@code @TimerFamily}
 * @param tag its name within the family, or null if it is a single timer
 * @param outputTime the timestamp of what it emits, at which it holds the watermark
 */
public record StoredTimer(
    String id, @Nullable String tag, TimeDomain domain, Instant time, Instant outputTime)
    implements Serializable {
  static StoredTimer of(DeclaredTimer timer) {
    return new StoredTimer(
        timer.id(),
        timer.tag(),
        timer.domain(),
        Instant.ofEpochMilli(timer.time()),
        Instant.ofEpochMilli(timer.outputTime()));
  }

  DeclaredTimer toDeclared() {
    return new DeclaredTimer(id, tag, domain, time.getMillis(), outputTime.getMillis());
  }
}

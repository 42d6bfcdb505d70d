package dev.strobe.operators.stored;

import dev.strobe.operators.cells.RowTimer;
import dev.strobe.operators.layout.Layout;
import dev.strobe.operators.layout.TimerIds;
import java.io.Serializable;
import org.apache.beam.sdk.state.TimeDomain;
import org.jspecify.annotations.Nullable;

/**
 * A DoFn's timer, as the DoFn knows it.
 *
 * @param tag its name within its family, or null if it is a single timer
 */
public record DeclaredTimer(
    String id, @Nullable String tag, TimeDomain domain, long time, long outputTime)
    implements Serializable {
  public static DeclaredTimer of(RowTimer timer) {
    RowTimer.Name name = timer.name();
    return new DeclaredTimer(
        TimerIds.declared(name.storedId()),
        name.family().isEmpty() ? null : name.id(),
        name.domain(),
        timer.time(),
        timer.outputTime());
  }

  /** The id under which a {@link Layout} lists it. */
  public String storedId() {
    return TimerIds.stored(id, tag != null);
  }

  public RowTimer.Name name() {
    return tag == null
        ? new RowTimer.Name(domain, "", storedId())
        : new RowTimer.Name(domain, storedId(), tag);
  }
}

package dev.strobe.flink.beam;

import dev.strobe.flink.format.KeyedEntry;
import dev.strobe.flink.format.SavedKeyGroup;
import dev.strobe.flink.format.SavepointException;
import dev.strobe.operators.element.ByteSource;
import java.util.Objects;
import org.apache.beam.sdk.state.TimeDomain;

/** Reads the map in which Beam's runner lists a key's timers. */
public final class SavedTimers {
  private SavedTimers() {}

  public static boolean isTimer(KeyedEntry entry) {
    return entry.state().name().equals(SavedKeyGroup.PENDING_TIMERS);
  }

  public static SavedTimer read(KeyedEntry entry) {
    try {
      ByteSource in = new ByteSource(Objects.requireNonNull(entry.value(), "it is null"));
      SavedTimer timer =
          new SavedTimer(
              in.readString(),
              in.readString(),
              in.readString(),
              in.readSortableLong(),
              in.readSortableLong(),
              TimeDomain.valueOf(in.readString()));
      if (in.hasMore()) {
        throw new IllegalStateException("bytes are left over");
      }
      return timer;
    } catch (RuntimeException e) {
      throw new SavepointException(
          "A timer in the savepoint is damaged, or is of a newer Beam. Take another savepoint.", e);
    }
  }
}

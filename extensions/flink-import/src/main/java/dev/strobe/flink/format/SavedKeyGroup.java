package dev.strobe.flink.format;

import java.util.function.Consumer;
import java.util.function.Predicate;

/** The keyed state of one operator in one of Flink's key groups. */
public interface SavedKeyGroup {
  /** Its size in the savepoint. */
  long bytes();

  /**
   * Streams the entries of the wanted states, one state after another. A key's entries need not be
   * adjacent. States of the kind {@link StateInfo.Kind#TIMERS} are left out: Beam lists each of its
   * timers in the map {@value #PENDING_TIMERS} too, and those that expire a source's record ids
   * follow from the times stored with the ids. Entries may share a key's array, so do not change
   * it.
   */
  void read(Predicate<StateInfo> wanted, Consumer<KeyedEntry> action);

  String PENDING_TIMERS = "pending-timers";
}

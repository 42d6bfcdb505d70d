package dev.strobe.state;

import dev.strobe.state.format.Section;
import java.io.Serializable;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A point in a store's history. Two stores at equal positions hold the same entries, whatever their
 * names and snapshots. So a position proves that a version continues a working copy.
 *
 * @param digest of every section that has gone into the store since it was last empty
 * @param lastChangelog the last of those sections, if it is a changelog
 */
record StorePosition(long digest, @Nullable Section lastChangelog) implements Serializable {
  static final StorePosition EMPTY = new StorePosition(0, null);

  /** Where a history begins that has nothing before this snapshot or these inherited versions. */
  static StorePosition first(
      KeyGroupRange range, Collection<Section> snapshot, List<StoreVersion> inherited) {
    long digest = EMPTY.after(snapshot).digest;
    for (StoreVersion version : inherited) {
      digest = mix(digest, range.start(), range.end(), version.end().digest);
    }
    return new StorePosition(digest, null);
  }

  StorePosition after(Section next) {
    return new StorePosition(
        mix(
            digest,
            next.file().generation(),
            next.file().number(),
            next.offset(),
            next.length(),
            next.checksum()),
        next);
  }

  StorePosition after(Collection<Section> sections) {
    StorePosition position = this;
    for (Section section : sections) {
      position = position.after(section);
    }
    return position;
  }

  /** Digests are stored, so this function must not change. */
  private static long mix(long digest, long... values) {
    long mixed = digest;
    for (long value : values) {
      mixed = (mixed + value + 1) * 0x9E3779B97F4A7C15L;
      mixed ^= mixed >>> 29;
    }
    return mixed;
  }
}

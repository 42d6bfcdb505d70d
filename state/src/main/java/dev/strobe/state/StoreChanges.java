package dev.strobe.state;

import dev.strobe.state.format.Content;
import dev.strobe.state.format.FileId;
import dev.strobe.state.format.Section;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The changes to one store between two seals, to be passed to {@link Checkpoint#commit}. */
public final class StoreChanges {
  /** A store's last committed version. Only a commit learns where the changelogs are stored. */
  static final class Committed {
    private volatile StoreVersion version;
    private volatile long seals;

    Committed(StoreVersion restored) {
      version = restored;
    }
  }

  /**
   * What a version's changelogs are replayed over.
   *
   * @param continues whether the store's history goes on from its last committed version
   */
  record Base(Map<String, Section> snapshot, List<StoreVersion> inherited, boolean continues) {}

  private final Committed committed;
  private final long sealNumber;
  private final long epoch;
  private final Base base;
  private final int keptChangelogs;
  private final @Nullable Changelog changelog;

  /** The new version is the base, the last few committed changelogs, then the new changelog. */
  StoreChanges(
      Committed committed,
      long sealNumber,
      long epoch,
      Base base,
      int keptChangelogs,
      @Nullable Changelog changelog) {
    this.committed = committed;
    this.sealNumber = sealNumber;
    this.epoch = epoch;
    this.base = base;
    this.keptChangelogs = keptChangelogs;
    this.changelog = changelog;
  }

  /** Carries a store into the next commit as it is, without opening it. */
  public static StoreChanges keeping(StoreVersion version) {
    Base base = new Base(version.snapshot(), version.inherited(), true);
    return new StoreChanges(new Committed(version), 1, 0, base, version.changelogs().size(), null);
  }

  /** Whether committing these changes would give exactly the store versions of {@code last}. */
  public static boolean changeNothing(List<StoreChanges> changes, Commit last) {
    return changes.stream().allMatch(store -> store.changelog == null)
        && changes.stream().map(store -> store.version(null)).toList().equals(last.stores());
  }

  /** Whether no store has gained a file since {@code last}. A store may have been emptied. */
  public static boolean writeNothing(List<StoreChanges> changes, Commit last) {
    Set<FileId> known =
        last.stores().stream().flatMap(StoreVersion::files).collect(Collectors.toSet());
    return changes.stream()
        .allMatch(
            store ->
                store.changelog == null && store.version(null).files().allMatch(known::contains));
  }

  /** Takes the place of a commit, for changes that {@link #changeNothing}. */
  public void skip() {
    checkIsNext(epoch);
    committed.seals = sealNumber;
  }

  public String name() {
    return committed.version.name();
  }

  public KeyGroupRange range() {
    return committed.version.range();
  }

  /** How much a commit has to write for these changes. */
  public long sizeInBytes() {
    return changelog == null ? 0 : changelog.sizeInBytes();
  }

  /** The section to write, once the store's previous changes are committed. */
  Optional<Content> changelog() {
    return Optional.ofNullable(changelog)
        .map(log -> log.after(base.continues() ? committed.version.end().lastChangelog() : null));
  }

  /** A gap or a repeat would corrupt the store without any other sign. */
  void checkIsNext(long commitEpoch) {
    if (sealNumber != committed.seals + 1 || epoch > commitEpoch) {
      throw new IllegalStateException(
          "Store '%s' %s was sealed at epoch %d, out of turn for the commit of epoch %d"
              .formatted(name(), range(), epoch, commitEpoch));
    }
  }

  StoreVersion version(@Nullable Section storedChangelog) {
    List<Section> earlier = committed.version.changelogs();
    int dropped = earlier.size() - keptChangelogs;
    List<Section> changelogs = new ArrayList<>(earlier.subList(dropped, earlier.size()));
    if (storedChangelog != null) {
      changelogs.add(storedChangelog);
    }
    if (!base.continues()) {
      return StoreVersion.first(name(), range(), base.snapshot(), changelogs, base.inherited());
    }
    StorePosition start = committed.version.start().after(earlier.subList(0, dropped));
    return new StoreVersion(name(), range(), base.snapshot(), changelogs, base.inherited(), start);
  }

  void committedAs(StoreVersion version) {
    committed.version = version;
    committed.seals = sealNumber;
  }

  void release() {
    if (changelog != null) {
      changelog.discard();
    }
  }
}

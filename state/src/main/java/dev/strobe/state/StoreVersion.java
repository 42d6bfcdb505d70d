package dev.strobe.state;

import dev.strobe.state.format.FileId;
import dev.strobe.state.format.Section;
import java.io.Serializable;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The files that rebuild one store as of one commit.
 *
 * @param snapshot RocksDB's files, by the names that RocksDB gave them; empty to start from nothing
 * @param changelogs the changes to replay over the snapshot, oldest first
 */
public record StoreVersion(
    String name, KeyGroupRange range, Map<String, Section> snapshot, List<Section> changelogs)
    implements Serializable {
  public StoreVersion {
    snapshot = Collections.unmodifiableMap(new TreeMap<>(snapshot));
    if (!(changelogs instanceof ChangelogChain)) {
      StorePosition start = StorePosition.first(range, snapshot.values(), List.of());
      changelogs = new ChangelogChain(List.of(), start, changelogs);
    }
  }

  StoreVersion(
      String name,
      KeyGroupRange range,
      Map<String, Section> snapshot,
      List<Section> changelogs,
      List<StoreVersion> inherited,
      StorePosition start) {
    this(name, range, snapshot, new ChangelogChain(inherited, start, changelogs));
  }

  /** A version whose history begins with its own snapshot, or with the versions it inherits. */
  static StoreVersion first(
      String name,
      KeyGroupRange range,
      Map<String, Section> snapshot,
      List<Section> changelogs,
      List<StoreVersion> inherited) {
    StorePosition start = StorePosition.first(range, new TreeMap<>(snapshot).values(), inherited);
    return new StoreVersion(name, range, snapshot, changelogs, inherited, start);
  }

  static StoreVersion empty(String name, KeyGroupRange range) {
    return first(name, range, Map.of(), List.of(), List.of());
  }

  /** Those of a commit's versions from which a store with this name and range gets its entries. */
  static List<StoreVersion> sourcesOf(String name, KeyGroupRange range, List<StoreVersion> all) {
    return all.stream()
        .filter(version -> version.name.equals(name) && version.range.overlaps(range))
        .toList();
  }

  public StoreVersion renamed(String newName) {
    return new StoreVersion(newName, range, snapshot, changelogs);
  }

  /**
   * In place of a snapshot, the stores from before a rescale. This store starts with their entries
   * in its range.
   */
  public List<StoreVersion> inherited() {
    return ((ChangelogChain) changelogs).inherited;
  }

  /** The position before the first of the changelogs. */
  StorePosition start() {
    return ((ChangelogChain) changelogs).start;
  }

  /** Whether this version names no file, and so holds no entry. */
  public boolean isEmpty() {
    return sections().findAny().isEmpty();
  }

  /**
   * The size of its files, with its share of those that it inherits. That includes entries which
   * later changes replace or delete.
   */
  public long sizeInBytes() {
    return ownSections().mapToLong(Section::length).sum()
        + inherited().stream().mapToLong(older -> older.shareOf(range)).sum();
  }

  /** The part of its size that falls to an overlapping range, if keys are spread evenly. */
  long shareOf(KeyGroupRange other) {
    int shared = Math.min(range.end(), other.end()) - Math.max(range.start(), other.start());
    return sizeInBytes() * shared / (range.end() - range.start());
  }

  StorePosition end() {
    return start().after(changelogs);
  }

  /** Through how many rescales a restore has to go. */
  int inheritanceDepth() {
    return inherited().stream().mapToInt(older -> 1 + older.inheritanceDepth()).max().orElse(0);
  }

  /** All that a restore reads. Other stores may inherit some of the same sections. */
  Stream<Section> sections() {
    return Stream.concat(inherited().stream().flatMap(StoreVersion::sections), ownSections());
  }

  Stream<FileId> files() {
    return sections().map(Section::file);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof StoreVersion version
        && name.equals(version.name)
        && range.equals(version.range)
        && snapshot.equals(version.snapshot)
        && changelogs.equals(version.changelogs)
        && inherited().equals(version.inherited())
        && start().equals(version.start());
  }

  @Override
  public int hashCode() {
    return Objects.hash(name, range, snapshot, changelogs);
  }

  private Stream<Section> ownSections() {
    return Stream.concat(snapshot.values().stream(), changelogs.stream());
  }
}

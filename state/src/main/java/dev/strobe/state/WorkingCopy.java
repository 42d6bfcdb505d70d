package dev.strobe.state;

import dev.strobe.state.format.Section;
import dev.strobe.state.format.SectionInput;
import dev.strobe.state.rocksdb.KeyValue;
import dev.strobe.state.rocksdb.KeyValueStore;
import dev.strobe.state.rocksdb.KeyValueStoreFactory;
import dev.strobe.state.rocksdb.StoreMerge;
import dev.strobe.state.scratch.ScratchFolder;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * The committed entries of one range of key groups, on this machine. It moves to a later commit by
 * replaying changelogs if their positions prove that this gives the right entries, and is rebuilt
 * otherwise. A restore is the rebuild of a new copy. Not thread-safe.
 */
final class WorkingCopy implements AutoCloseable {
  /** How far the copy has followed one of the committed stores that overlap its range. */
  private static final class Source {
    final KeyGroupRange range;

    /** The keys that it has given to a copy with another range. */
    final KeyFilter keys;

    StorePosition position;

    /** A changelog after the position, of which a failed read may have applied a part. */
    @Nullable Section begun;

    Source(KeyGroupRange range, StorePosition position, int filterBytes) {
      this.range = range;
      keys = new KeyFilter(filterBytes);
      this.position = position;
    }
  }

  private final KeyGroupRange range;
  private final KeyValueStoreFactory factory;
  private final Map<Section, Long> replayCosts = new HashMap<>();
  private KeyValueStore contents;
  private List<Source> sources = List.of();
  private Map<String, Section> downloaded = Map.of();

  /** Whether two sources had the same key. The copy holds only one of them, so it cannot go on. */
  private boolean hidesEntries;

  private int rebuilds;

  WorkingCopy(KeyGroupRange range, KeyValueStoreFactory factory) {
    this.range = range;
    this.factory = factory;
    contents = factory.empty();
  }

  KeyGroupRange range() {
    return range;
  }

  KeyValueStore contents() {
    return contents;
  }

  /** How often it has been filled from nothing. */
  int rebuilds() {
    return rebuilds;
  }

  /** Whether these versions are one store with exactly this range, so that nothing is cut. */
  boolean hasRangeOf(List<StoreVersion> versions) {
    return versions.size() == 1 && versions.get(0).range().equals(range);
  }

  /** Whether it holds something, and the versions' own changelogs lead on from that. */
  boolean leadsTo(List<StoreVersion> versions) {
    boolean leads =
        followsRangesOf(versions)
            && sources.stream().anyMatch(source -> !source.position.equals(StorePosition.EMPTY));
    for (int i = 0; leads && i < versions.size(); i++) {
      leads = changelogsAfter(sources.get(i).position, versions.get(i)) != null;
    }
    return leads;
  }

  /** What each changelog of the version that it has reached took to replay. */
  List<Long> replayCostsOf(StoreVersion version) {
    return version.changelogs().stream()
        .map(changelog -> replayCosts.getOrDefault(changelog, changelog.length()))
        .toList();
  }

  /**
   * The files of a version's snapshot that this copy has under the same names. Since the download,
   * its RocksDB and the owner's have each given the same new names to different bytes.
   */
  Map<String, Section> filesSharedWith(StoreVersion version) {
    Map<String, Section> shared = new HashMap<>(downloaded);
    shared.entrySet().retainAll(version.snapshot().entrySet());
    return shared;
  }

  /**
   * Makes it hold the versions' entries in its range. After a failure it holds either nothing, or
   * something from which a later call can go on.
   */
  void advanceTo(List<StoreVersion> versions, StoreReads reads) {
    if (!catchUp(versions, reads)) {
      try {
        rebuild(versions, reads);
      } catch (RuntimeException | Error e) {
        // A snapshot may hold later writes, so half a restore is at no position.
        clear();
        throw e;
      }
    }
    replayCosts
        .keySet()
        .retainAll(new HashSet<>(hasRangeOf(versions) ? versions.get(0).changelogs() : List.of()));
  }

  @Override
  public void close() {
    contents.close();
  }

  private boolean followsRangesOf(List<StoreVersion> versions) {
    return sources.stream()
        .map(source -> source.range)
        .toList()
        .equals(versions.stream().map(StoreVersion::range).toList());
  }

  private boolean catchUp(List<StoreVersion> versions, StoreReads reads) {
    if (!followsRangesOf(versions)) {
      return false;
    }
    try {
      for (int i = 0; i < versions.size(); i++) {
        Source source = sources.get(i);
        List<Section> path = pathFrom(source.position, versions.get(i), reads);
        if (path == null
            || (source.begun != null && path.indexOf(source.begun) != 0)
            || (hidesEntries && !path.isEmpty())
            || !replay(path, source, reads)) {
          return false;
        }
      }
      return true;
    } catch (CheckpointException e) {
      if (e.isDamage()) {
        // The version itself may do without that file.
        clear();
        return false;
      }
      throw e;
    } catch (RuntimeException | Error e) {
      clear();
      throw e;
    }
  }

  /** The changelogs that lead from a position to the end of a version, or null if none do. */
  private static @Nullable List<Section> pathFrom(
      StorePosition position, StoreVersion version, StoreReads reads) {
    List<Section> named = changelogsAfter(position, version);
    if (named != null || position.equals(StorePosition.EMPTY)) {
      return named;
    }
    // A snapshot has replaced changelogs that this copy lacks. Each of them names the one before.
    Deque<Section> path = new ArrayDeque<>(version.changelogs());
    Section reached = position.lastChangelog();
    Section missed = version.start().lastChangelog();
    while (missed != null && (reached == null || reached.file().isOlderThan(missed.file()))) {
      path.addFirst(missed);
      missed = predecessorOf(missed, reads);
    }
    return position.after(path).equals(version.end()) ? List.copyOf(path) : null;
  }

  private static @Nullable List<Section> changelogsAfter(
      StorePosition position, StoreVersion version) {
    List<Section> all = version.changelogs();
    int next = position.lastChangelog() == null ? 0 : all.indexOf(position.lastChangelog()) + 1;
    return version.start().after(all.subList(0, next)).equals(position)
        ? all.subList(next, all.size())
        : null;
  }

  private static @Nullable Section predecessorOf(Section changelog, StoreReads reads) {
    AtomicReference<@Nullable Section> found = new AtomicReference<>();
    reads.read(changelog, in -> found.set(Changelog.readPredecessor(in)));
    Section before = found.get();
    // A changelog that was copied from another checkpoint names a file of that checkpoint.
    return before != null && before.file().isOlderThan(changelog.file()) ? before : null;
  }

  /** Returns false if it met a key of another source, and so had to empty the copy. */
  private boolean replay(List<Section> changelogs, Source source, StoreReads reads) {
    boolean isWhole = sources.size() == 1 && source.range.equals(range);
    List<KeyFilter> othersKeys =
        sources.stream().filter(other -> !other.equals(source)).map(other -> other.keys).toList();
    CutChanges cut = new CutChanges(contents, range, source.range, source.keys, othersKeys);
    for (Section changelog : changelogs) {
      try {
        reads.read(
            changelog,
            in -> {
              source.begun = changelog;
              replayCosts.put(changelog, Changelog.replay(in, isWhole ? contents : cut));
            });
      } finally {
        if (cut.hasCollided()) {
          clear();
        }
      }
      source.begun = null;
      source.position = source.position.after(changelog);
      if (cut.hasCollided()) {
        return false;
      }
    }
    return true;
  }

  private void rebuild(List<StoreVersion> versions, StoreReads reads) {
    reads.observer().rebuilding(versions);
    if (!hasRangeOf(versions)) {
      clear();
      rebuilds++;
      sources = versions.stream().map(this::cutFrom).toList();
      StoreMerge merge = new StoreMerge(factory, reads.restore(versions, factory), this::admit);
      contents = merge.run(reads::working);
      hidesEntries = merge.metEqualKeys();
      return;
    }
    StoreVersion version = versions.get(0);
    if (version.inherited().isEmpty()) {
      clear();
      rebuilds++;
      download(version.snapshot(), reads);
    } else {
      advanceTo(version.inherited(), reads);
      hidesEntries = false;
    }
    sources = List.of(new Source(range, version.start(), 0));
    boolean unused = replay(version.changelogs(), sources.get(0), reads);
  }

  private Source cutFrom(StoreVersion version) {
    // A byte or so for each entry. A filter that is too small only costs look-ups.
    long bytes = Math.min(version.shareOf(range) / 16 + 1024, 4L * factory.heapBytesPerBuffer());
    return new Source(version.range(), version.end(), (int) bytes);
  }

  private boolean admit(KeyValue entry) {
    if (!range.contains(entry.keyGroup())) {
      return false;
    }
    for (Source source : sources) {
      if (source.range.contains(entry.keyGroup())) {
        source.keys.add(KeyFilter.hash(entry.key()));
      }
    }
    return true;
  }

  private void download(Map<String, Section> snapshot, StoreReads reads) {
    if (snapshot.isEmpty()) {
      return;
    }
    Path folder = factory.scratch().newFolder("rocksdb");
    try {
      snapshot.forEach(
          (name, section) -> reads.read(section, in -> copy(in, folder.resolve(name))));
      contents = factory.fromFiles(folder, snapshot.keySet());
      downloaded = snapshot;
    } catch (RuntimeException e) {
      ScratchFolder.delete(folder);
      throw e;
    }
  }

  private static void copy(SectionInput in, Path file) throws IOException {
    try (OutputStream out = Files.newOutputStream(file)) {
      in.transferTo(out);
    }
  }

  private void clear() {
    contents.close();
    contents = factory.empty();
    sources = List.of();
    downloaded = Map.of();
    hidesEntries = false;
  }
}

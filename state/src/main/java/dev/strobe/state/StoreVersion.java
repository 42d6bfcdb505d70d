package dev.strobe.state;

import dev.strobe.state.format.FileId;
import dev.strobe.state.format.Section;
import java.io.Serializable;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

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
    changelogs = List.copyOf(changelogs);
  }

  static StoreVersion empty(String name, KeyGroupRange range) {
    return new StoreVersion(name, range, Map.of(), List.of());
  }

  public StoreVersion renamed(String newName) {
    return new StoreVersion(newName, range, snapshot, changelogs);
  }

  /** Whether this version names no file, and so holds no entry. */
  public boolean isEmpty() {
    return snapshot.isEmpty() && changelogs.isEmpty();
  }

  /** How much a restore reads. That includes entries which later changes replace or delete. */
  public long sizeInBytes() {
    return sections().mapToLong(Section::length).sum();
  }

  Stream<Section> sections() {
    return Stream.concat(snapshot.values().stream(), changelogs.stream());
  }

  Stream<FileId> files() {
    return sections().map(Section::file);
  }
}

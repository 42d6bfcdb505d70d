package dev.strobe.state;

import static java.util.Objects.requireNonNull;

import dev.strobe.state.format.Content;
import dev.strobe.state.format.FileId;
import dev.strobe.state.format.Section;
import java.io.IOException;
import java.io.OutputStream;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Copies the data of one checkpoint's commit into new files of another. */
final class CommitCopy {
  private final CheckpointFiles source;
  private final CheckpointFiles target;
  private final FileNames names;
  private final Map<Section, Section> copies = new HashMap<>();

  CommitCopy(CheckpointFiles source, CheckpointFiles target, FileNames names) {
    this.source = source;
    this.target = target;
    this.names = names;
  }

  /** Returns the commit as it would be in the target. */
  Commit copy(Commit commit, Checkpoint.Progress progress) {
    Map<FileId, List<Section>> byFile =
        commit.stores().stream()
            .flatMap(StoreVersion::sections)
            .distinct()
            .collect(
                Collectors.groupingBy(
                    Section::file, () -> new TreeMap<>(FileId.OLDEST_FIRST), Collectors.toList()));
    long total = byFile.values().stream().flatMap(List::stream).mapToLong(Section::length).sum();
    long done = 0;
    for (List<Section> sections : byFile.values()) {
      copyIntoOneFile(sections);
      done += sections.stream().mapToLong(Section::length).sum();
      progress.copied(done, total);
    }
    return new Commit(
        commit.epoch(), commit.stores().stream().map(this::copyOf).toList(), commit.metadata());
  }

  private void copyIntoOneFile(List<Section> sections) {
    List<Content> contents =
        sections.stream().<Content>map(section -> out -> transfer(section, out)).toList();
    List<Section> written = target.write(names.next(sections.get(0).file().kind()), contents);
    for (int i = 0; i < sections.size(); i++) {
      copies.put(sections.get(i), written.get(i));
    }
  }

  /** A retried read would write its bytes twice, so only the whole target file is retried. */
  private void transfer(Section section, OutputStream out) throws IOException {
    try {
      source.withoutRetries().read(section, in -> in.transferTo(out));
    } catch (CheckpointException e) {
      if (!e.isDamage() && e.getCause() instanceof IOException retryable) {
        throw retryable;
      }
      throw CheckpointReader.explain(e);
    }
  }

  private StoreVersion copyOf(StoreVersion store) {
    Map<String, Section> snapshot = new HashMap<>();
    store.snapshot().forEach((name, section) -> snapshot.put(name, copyOf(section)));
    return StoreVersion.first(
        store.name(),
        store.range(),
        snapshot,
        store.changelogs().stream().map(this::copyOf).toList(),
        store.inherited().stream().map(this::copyOf).toList());
  }

  private Section copyOf(Section section) {
    return requireNonNull(copies.get(section));
  }
}

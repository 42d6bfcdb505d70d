package dev.strobe.state;

import dev.strobe.state.format.Content;
import dev.strobe.state.format.FileKind;
import dev.strobe.state.format.Section;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.function.Function;

/** One process's access to the changelogs and snapshots of a checkpoint. */
record DataFiles(
    CheckpointFiles files,
    DataNames names,
    CheckpointSettings settings,
    Function<CheckpointException, RuntimeException> restoreAdvice,
    BackgroundExecutor snapshotExecutor)
    implements AutoCloseable {
  DataFiles(
      CheckpointFiles files,
      DataNames names,
      CheckpointSettings settings,
      Function<CheckpointException, RuntimeException> restoreAdvice) {
    this(files, names, settings, restoreAdvice, settings.threads().newExecutor("snapshot", 2));
  }

  /** Writes one file for all the stores that changed, and returns every store's new version. */
  List<StoreVersion> writeChangelogs(List<StoreChanges> changes) {
    List<Content> changelogs =
        changes.stream().flatMap(store -> store.changelog().stream()).toList();
    Iterator<Section> sections =
        changelogs.isEmpty()
            ? Collections.emptyIterator()
            : files.write(names.next(FileKind.CHANGELOG), changelogs).iterator();
    List<StoreVersion> versions = new ArrayList<>();
    for (StoreChanges store : changes) {
      versions.add(store.version(store.changelog().isPresent() ? sections.next() : null));
    }
    return versions;
  }

  @Override
  public void close() {
    snapshotExecutor.close();
  }
}

package dev.strobe.state;

import static dev.strobe.state.TestJob.contents;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** After a rescale, stores name the old stores' files until they have snapshots. */
class InheritanceTest {
  @TempDir Path scratch;
  private final MemoryStorage storage = new MemoryStorage();
  private TestJob job;
  private Map<String, String> entries;

  @BeforeEach
  void fillOneStore() {
    job = new TestJob(storage, scratch);
    ByteStore store = job.open("counts");
    for (int i = 0; i < 500; i++) {
      store.put(i % TestJob.KEY_GROUPS, TestJob.bytes("key " + i), TestJob.bytes("value " + i));
    }
    entries = contents(store);
    job.commitAndRunBackground();
    job.commitAndRunBackground();
  }

  @AfterEach
  void close() {
    job.close();
  }

  @Test
  void theFirstCommitWritesNoStateAndTheOldFilesGoOnceThereAreSnapshots() {
    StoreVersion old = job.version(0);
    storage.created.clear();
    rescale(2);
    assertThat(storage.created).singleElement().asString().endsWith(".commit");
    assertThat(job.checkpoint.latest().orElseThrow().sizeInBytes())
        .isBetween(old.sizeInBytes() - 1, old.sizeInBytes());

    for (int i = 0; i < 5; i++) {
      job.commitAndRunBackground();
    }
    assertThat(old.files()).noneMatch(file -> storage.files.containsKey(file.path()));
    assertThat(TestJob.restored(storage, scratch, "counts")).isEqualTo(entries);
  }

  @Test
  void rescalesWithoutASnapshotDoNotPileUp() {
    for (int tasks : List.of(2, 1, 2, 1)) {
      rescale(tasks);
      assertThat(job.versions()).allMatch(version -> version.inheritanceDepth() <= 2);
    }
    assertThat(TestJob.restored(storage, scratch, "counts")).isEqualTo(entries);
  }

  @Test
  void aSavepointHoldsInheritedFilesOnceAndReadersSeeEachEntryOnce() {
    rescale(3);
    MemoryStorage savepoint = new MemoryStorage();
    CheckpointReader source = new CheckpointReader(storage);
    try (PinnedCommit pinned = source.pin(null);
        TestJob copy = new TestJob(savepoint, scratch)) {
      copy.checkpoint.startFrom(source, pinned.commit(), (bytes, total) -> {});
      assertThat(savepoint.bytes()).isLessThan(pinned.commit().sizeInBytes() + 2000);
    }

    Map<String, String> found = new TreeMap<>();
    CheckpointReader reader = new CheckpointReader(savepoint);
    for (StoreVersion version : reader.find(null).commit().stores()) {
      assertThat(version.isEmpty()).isFalse();
      reader.read(
          version,
          scratch,
          store ->
              contents(store).forEach((key, value) -> found.merge(key, value, String::concat)));
    }
    assertThat(found).isEqualTo(entries);
  }

  private void rescale(int tasks) {
    job.closeStores();
    for (int task = 0; task < tasks; task++) {
      job.open("counts", KeyGroupRange.of(task, tasks, TestJob.KEY_GROUPS));
    }
    job.commit();
  }
}

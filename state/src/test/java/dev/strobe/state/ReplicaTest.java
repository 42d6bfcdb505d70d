package dev.strobe.state;

import static dev.strobe.state.TestJob.contents;
import static dev.strobe.state.TestJob.fill;
import static dev.strobe.state.TestJob.put;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ReplicaTest {
  @TempDir Path scratch;
  @TempDir Path replicaScratch;
  private final MemoryStorage storage = new MemoryStorage();
  private TestJob job;
  private VersionedStore store;
  private Replica replica;
  private final ManualSleeper clock = new ManualSleeper();

  @BeforeEach
  void startWithASnapshot() {
    job = new TestJob(storage, scratch);
    store = job.open("counts");
    replaceChangelogsBySnapshot("a");
    CheckpointSettings settings =
        TestJob.settings(CheckpointThreads.simulatedBy(Runnable::run), clock, 1, 1);
    replica = Replica.open(storage, settings, replicaScratch, TestJob.MEMORY);
  }

  @AfterEach
  void close() {
    replica.close();
    job.close();
    assertThat(replicaScratch).isEmptyDirectory();
  }

  @Test
  void followsAcrossASnapshotThatItMissedAndWritesNothing() {
    follow();
    replaceChangelogsBySnapshot("b");
    storage.created.clear();
    follow();

    assertThat(replica.rebuilds()).isEqualTo(1);
    assertThat(storage.created).isEmpty();
    Map<String, String> expected = contents(store);
    assertThat(takeOver("counts", TestJob.ALL)).isEmpty();
    assertThat(contents(store)).isEqualTo(expected);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void onlyAPinLetsItGoOnAfterARebuildThatTheJobHasOutrun(boolean pins) {
    replica.pinAfter(pins ? 20_000 : Long.MAX_VALUE);
    follow();
    for (int i = 0; i < 3; i++) {
      replaceChangelogsBySnapshot("b" + i);
    }
    follow();
    assertThat(replica.rebuilds()).isEqualTo(pins ? 1 : 2);
    assertThat(new CheckpointAudit(new CheckpointReader(storage)).leftovers())
        .noneMatch(path -> path.endsWith(".pin"));

    clock.sleep(3000);
    follow();
    assertThat(storage.paths(".pin")).isEmpty();
  }

  @Test
  void aCommitThatWasPurgedIsNoError() {
    List<StoreVersion> old = job.versions();
    store.clear();
    for (int i = 0; i < 4; i++) {
      job.commitAndRunBackground();
    }
    assertThat(replica.follow(old)).isFalse();
    follow();
  }

  @Test
  void theFirstSnapshotAfterATakeoverTrustsOnlyFilesThatWereDownloaded() {
    follow();
    StoreVersion downloaded = job.version(0);
    for (int i = 0; i < 2; i++) {
      replaceChangelogsBySnapshot("b" + i);
      follow();
    }
    StoreVersion owners = job.version(0);
    takeOver("counts", TestJob.ALL);
    replaceChangelogsBySnapshot("c");

    assertThat(job.version(0).snapshot().values())
        .filteredOn(owners.snapshot()::containsValue)
        .isNotEmpty()
        .allMatch(downloaded.snapshot()::containsValue);
    assertThat(TestJob.restored(storage, scratch, "counts")).isEqualTo(contents(store));
  }

  @Test
  void aRenamedStoreStaysWarm() {
    follow();
    job.commit(List.of(StoreChanges.keeping(job.version(0).renamed("sums"))));
    assertThat(takeOver("sums", TestJob.ALL)).isEmpty();
    assertThat(contents(store)).hasSize(500);
  }

  @Test
  void halfOfAChangelogDoesNotSurviveGoingBack() {
    String before = new CheckpointReader(storage).find(null).name();
    Map<String, String> expected = contents(store);
    follow();
    fill(store, "b", 4000);
    job.commit();
    storage.breaksReadsAfter = 80_000;
    assertThatThrownBy(this::follow).isInstanceOf(CheckpointException.class);
    storage.breaksReadsAfter = Integer.MAX_VALUE;

    job.close();
    job = new TestJob(storage, scratch, before, replica);
    assertThat(contents(job.open("counts"))).isEqualTo(expected);
  }

  @Test
  void whatARewriteLeavesOutLeavesTheDisk() throws IOException {
    put(store, "the secret", "");
    replaceChangelogsBySnapshot("b");
    follow();
    assertThat(replicasFiles()).contains("the secret");

    try (BulkLoader loader =
        new BulkLoader(job.checkpoint, scratch, new BulkLoader.Sizes(1 << 16, 0, 1 << 20))) {
      int number = loader.addStore("counts", TestJob.ALL);
      loader.newWriter().put(number, 0, TestJob.bytes("the rest"), new byte[0]);
      job.commit(loader.finish(1, tasks -> tasks.forEach(Runnable::run)));
    }
    follow();
    assertThat(replicasFiles()).contains("the rest").doesNotContain("the secret");
  }

  @Test
  void aCutCopyIsKeptCurrentAlsoWhenTheJobTakesItsRange() {
    KeyGroupRange half = KeyGroupRange.of(0, 2, TestJob.KEY_GROUPS);
    List<Replica.Target> targets = List.of(new Replica.Target("counts", half));
    assertThat(replica.follow(job.versions(), targets)).isTrue();
    store.put(15, TestJob.bytes("of the other half"), new byte[0]);
    replaceChangelogsBySnapshot("b");
    job.closeStores();
    store = job.open("counts", half);
    put(store, "later", "");
    job.commit();
    assertThat(replica.follow(job.versions(), targets)).isTrue();

    assertThat(replica.rebuilds()).isEqualTo(1);
    assertThat(takeOver("counts", half)).isEmpty();
    assertThat(contents(store)).hasSize(1001);
  }

  @Test
  void readsASmallChangelogOnceForAllOfItsCopies() {
    List<Replica.Target> targets = new ArrayList<>();
    for (int task = 0; task < 4; task++) {
      targets.add(new Replica.Target("counts", KeyGroupRange.of(task, 4, TestJob.KEY_GROUPS)));
    }
    assertThat(replica.follow(job.versions(), targets)).isTrue();
    put(store, "later", "");
    job.commit();
    List<String> read = new ArrayList<>();
    storage.fault =
        (step, path) -> {
          if (step.equals("read")) {
            read.add(path);
          }
        };

    assertThat(replica.follow(job.versions(), targets)).isTrue();

    assertThat(read).hasSize(1);
  }

  private void follow() {
    assertThat(replica.follow(job.versions())).isTrue();
  }

  private void replaceChangelogsBySnapshot(String prefix) {
    fill(store, prefix, 500);
    job.commitAndRunBackground();
    job.commitAndRunBackground();
    assertThat(job.version(0).changelogs()).isEmpty();
  }

  /** Returns the files that opening the store has read. */
  private List<String> takeOver(String name, KeyGroupRange range) {
    job.close();
    job = new TestJob(storage, scratch, null, replica);
    List<String> read = new ArrayList<>();
    storage.fault =
        (step, path) -> {
          if (step.equals("read")) {
            read.add(path);
          }
        };
    store = job.open(name, range);
    storage.heal();
    assertThat(replica.follow(job.versions())).isFalse();
    replica.close();
    return read;
  }

  private String replicasFiles() throws IOException {
    StringBuilder text = new StringBuilder();
    try (Stream<Path> files = Files.walk(replicaScratch)) {
      for (Path file : files.filter(path -> path.toString().endsWith(".sst")).toList()) {
        text.append(Files.readString(file, ISO_8859_1));
      }
    }
    return text.toString();
  }
}

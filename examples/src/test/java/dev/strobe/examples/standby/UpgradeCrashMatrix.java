package dev.strobe.examples.standby;

import static dev.strobe.examples.standby.VersionedJob.NEW;
import static dev.strobe.examples.standby.VersionedJob.OLD;
import static org.assertj.core.api.Assertions.assertThat;

import dev.strobe.runner.ExecutionMode;
import dev.strobe.runner.upgrade.NewJob;
import dev.strobe.runner.upgrade.Resumption;
import dev.strobe.state.Checkpoint;
import dev.strobe.state.CheckpointFactory;
import dev.strobe.state.CheckpointReader;
import dev.strobe.state.CheckpointSettings;
import dev.strobe.state.CheckpointStorage;
import dev.strobe.state.Commit;
import dev.strobe.state.PinnedCommit;
import dev.strobe.testing.CrashingStorage;
import dev.strobe.testing.Job;
import dev.strobe.translation.Planner;
import dev.strobe.translation.primitives.PlanSettings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.beam.sdk.Pipeline;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Crashes at each write and deletion of an upgrade, and of undoing it. */
class UpgradeCrashMatrix {
  @TempDir private Path folder;

  @Test
  void theOldCodeAlwaysGetsItsCommitBack() throws IOException {
    Path checkpoint = folder.resolve("checkpoint");
    Ledger ledger = Ledger.in(Files.createDirectory(folder.resolve("ledger")));
    runOldCode(checkpoint, ledger);
    NewJob oldCode = plan(OLD, ledger);
    NewJob newCode = plan(NEW, ledger);
    Commit original = lastCommitAt(checkpoint);
    assertThat(original.stores())
        .anyMatch(store -> store.name().contains("Write") && !store.isEmpty());

    Set<Long> commitsMade = new HashSet<>();
    Path copy = checkpoint;
    boolean crashed = true;
    for (int steps = 0; crashed; steps++) {
      copy = CrashingStorage.copy(checkpoint, folder.resolve("copy" + steps));
      CrashingStorage storage = new CrashingStorage(copy, steps);
      for (NewJob code : List.of(newCode, oldCode)) {
        var unused = storage.survive(() -> resume(code, storage));
      }
      crashed = storage.hasCrashed();
      commitsMade.add(lastCommitAt(copy).epoch() - original.epoch());

      Commit resumed = resume(oldCode, CheckpointStorage.inFolder(copy));

      assertThat(resumed.stores()).isEqualTo(original.stores());
      assertThat(resumed.metadata()).isEqualTo(original.metadata());
      assertThat(lastCommitAt(copy).fallback()).isNull();
    }
    assertThat(commitsMade).containsExactlyInAnyOrder(0L, 1L, 2L);
    runOldCode(copy, ledger);
  }

  private static void runOldCode(Path checkpoint, Ledger ledger) throws IOException {
    Pipeline pipeline =
        Job.pipeline(
            ExecutionMode.REAL_TIME,
            "--checkpointLocation=" + checkpoint,
            "--parallelism=1",
            "--retainedCommits=1");
    OLD.addTo(pipeline, ledger);
    try (Job unused = Job.start(pipeline)) {
      ledger.awaitOutputOf(OLD);
    }
  }

  private static NewJob plan(VersionedJob version, Ledger ledger) {
    Pipeline pipeline = Pipeline.create();
    version.addTo(pipeline, ledger);
    PlanSettings settings =
        new PlanSettings(true, false, true, true, true, true, false, false, null);
    return new NewJob(
        Planner.plan(Planner.toProto(pipeline), settings), List.of(), List.of(), Map.of());
  }

  /** Closing purges all that the one retained commit does not need. */
  private static Commit resume(NewJob code, CheckpointStorage storage) {
    try (Checkpoint checkpoint =
        CheckpointFactory.open(storage, CheckpointSettings.defaults().withRetainedCommits(1))) {
      Resumption.of(checkpoint.latest().orElseThrow(), storage.location(), code)
          .applyTo(checkpoint);
      return checkpoint.latest().orElseThrow();
    }
  }

  /** Also checks that the commit has its files. */
  private static Commit lastCommitAt(Path checkpoint) {
    try (CheckpointReader reader = CheckpointReader.open(checkpoint.toString());
        PinnedCommit pinned = reader.pin(null)) {
      reader.requireFiles(pinned);
      return pinned.commit();
    }
  }
}

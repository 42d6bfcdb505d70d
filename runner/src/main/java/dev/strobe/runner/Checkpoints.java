package dev.strobe.runner;

import dev.strobe.execution.plan.Plan;
import dev.strobe.runner.spi.SavepointImporter;
import dev.strobe.runner.upgrade.NewJob;
import dev.strobe.runner.upgrade.PlannedJob;
import dev.strobe.runner.upgrade.Resumption;
import dev.strobe.runner.upgrade.Upgrade;
import dev.strobe.state.Checkpoint;
import dev.strobe.state.CheckpointException;
import dev.strobe.state.CheckpointFactory;
import dev.strobe.state.CheckpointReader;
import dev.strobe.state.CheckpointSettings;
import dev.strobe.state.Commit;
import dev.strobe.state.PinnedCommit;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Opens the checkpoint that a job's options name, and upgrades it to fit the job's code. */
final class Checkpoints {
  private static final Logger LOG = LoggerFactory.getLogger(StrobeRunner.class);

  private Checkpoints() {}

  static Checkpoint open(StrobeOptions options, PlannedJob planned, int parallelism) {
    CheckpointSettings settings = RunnerSettings.forCheckpoint(options);
    String location = options.getCheckpointLocation();
    if (location == null) {
      return inMemory(options, planned.job().plan());
    }
    Supplier<Optional<Checkpoint>> claim =
        () ->
            Optional.of(
                CheckpointFactory.openForJob(
                    location,
                    settings,
                    options.getRestoreCommit(),
                    RunnerSettings.leaseTerm(options)));
    return open(options, planned, parallelism, location, claim).orElseThrow();
  }

  /** Empty if the claim is, as when another standby has won. */
  static Optional<Checkpoint> open(
      StrobeOptions options,
      PlannedJob planned,
      int parallelism,
      String location,
      Supplier<Optional<Checkpoint>> claim) {
    NewJob newJob = planned.job();
    // All refusals come before the claim, so that they stop no job and change no file.
    Optional<FlinkStart> fromFlink = FlinkStart.of(options);
    Consumer<Commit> checkOrigin =
        commit -> fromFlink.ifPresent(start -> start.requireOriginOf(commit, location));
    Found found = refuseIncompatible(location, options, newJob);
    if (fromFlink.isPresent() && !found.hasCommit()) {
      try (SavepointImporter.Import prepared = fromFlink.get().prepare(planned)) {
        return claim
            .get()
            .map(
                checkpoint ->
                    importInto(checkpoint, prepared, parallelism, checkOrigin)
                        ? checkpoint
                        : upgrade(checkpoint, location, newJob, Optional.empty(), unused -> {}));
      }
    }
    String savepoint = options.getFromSavepoint();
    if (found.hasCommit() || savepoint == null) {
      return claim
          .get()
          .map(checkpoint -> upgrade(checkpoint, location, newJob, found.upgrade(), unused -> {}));
    }
    try (CheckpointReader source = CheckpointReader.open(savepoint);
        PinnedCommit pinned = pinUnlessFlinks(source, savepoint)) {
      // The copy has no fallback.
      Resumption checked = new Resumption(new Upgrade(pinned.commit(), savepoint, newJob), false);
      checked.upgrade().refuseProblems();
      LOG.info("Copying the savepoint at {} to {}", savepoint, location);
      return claim
          .get()
          .map(
              checkpoint ->
                  upgrade(
                      checkpoint,
                      location,
                      newJob,
                      Optional.of(checked),
                      empty -> empty.startFrom(source, pinned.commit(), (bytes, total) -> {})));
    }
  }

  /** Compares the job with a commit at its location, and throws if it cannot resume from that. */
  static Resumption refuseMisfit(
      StrobeOptions options, NewJob newJob, Commit commit, String location) {
    FlinkStart.of(options).ifPresent(start -> start.requireOriginOf(commit, location));
    Resumption resumption = Resumption.of(commit, location, newJob);
    resumption.upgrade().refuseProblems();
    return resumption;
  }

  private static PinnedCommit pinUnlessFlinks(CheckpointReader source, String savepoint) {
    if (!source.hasCommits() && source.names().contains("_metadata")) {
      throw new IllegalArgumentException(
          "%s is a savepoint of Flink's. Give it to --savepointPath, since --fromSavepoint is for Strobe's."
              .formatted(savepoint));
    }
    return source.pin(null);
  }

  /** Returns false if another process has made the same import in the meantime. */
  private static boolean importInto(
      Checkpoint checkpoint,
      SavepointImporter.Import prepared,
      int parallelism,
      Consumer<Commit> checkOrigin) {
    try {
      Optional<Commit> found = checkpoint.latest();
      found.ifPresentOrElse(checkOrigin, () -> prepared.writeTo(checkpoint, parallelism));
      return found.isEmpty();
    } catch (RuntimeException | Error e) {
      checkpoint.close();
      throw e;
    }
  }

  /** A damaged commit has no upgrade. */
  private record Found(boolean hasCommit, Optional<Resumption> upgrade) {}

  /** Throws if the job cannot resume from the location. */
  private static Found refuseIncompatible(String location, StrobeOptions options, NewJob newJob) {
    try (CheckpointReader reader = CheckpointReader.open(location)) {
      Optional<Resumption> upgrade =
          reader
              .toResumeFrom(options.getRestoreCommit())
              .map(found -> refuseMisfit(options, newJob, found.commit(), location));
      return new Found(upgrade.isPresent(), upgrade);
    } catch (CheckpointException e) {
      LOG.debug("Opening the checkpoint will say what is wrong with it", e);
      return new Found(e.isDamage(), Optional.empty());
    }
  }

  /** Compares again after the claim if a running job has committed in the meantime. */
  private static Checkpoint upgrade(
      Checkpoint checkpoint,
      String location,
      NewJob newJob,
      Optional<Resumption> checked,
      Consumer<Checkpoint> fillIfEmpty) {
    try {
      if (checkpoint.latest().isEmpty()) {
        fillIfEmpty.accept(checkpoint);
      }
      checkpoint
          .latest()
          .map(
              commit ->
                  checked
                      .flatMap(upgrade -> upgrade.reusedFor(commit))
                      .orElseGet(() -> Resumption.of(commit, location, newJob)))
          .ifPresent(upgrade -> upgrade.applyTo(checkpoint));
      return checkpoint;
    } catch (RuntimeException | Error e) {
      checkpoint.close();
      throw e;
    }
  }

  private static Checkpoint inMemory(StrobeOptions options, Plan plan) {
    if (options.getRestoreCommit() != null) {
      throw new IllegalArgumentException(
          "--restoreCommit needs the --checkpointLocation that holds it.");
    }
    if (options.getFromSavepoint() != null) {
      throw new IllegalArgumentException(
          "--fromSavepoint needs a --checkpointLocation to be copied into.");
    }
    if (options.isAvailableNow() && plan.kind() == Plan.Kind.STREAMING) {
      throw new IllegalArgumentException(
          "--availableNow needs a --checkpointLocation, to keep open windows for the next run.");
    }
    if (plan.kind() == Plan.Kind.STREAMING) {
      LOG.warn(
          "This streaming job has no --checkpointLocation, so its state will not survive the process.");
    }
    return CheckpointFactory.inMemory();
  }
}

package dev.strobe.runner;

import dev.strobe.execution.plan.Plan;
import dev.strobe.runner.spi.SavepointImporter;
import dev.strobe.runner.upgrade.NewJob;
import dev.strobe.runner.upgrade.PlannedJob;
import dev.strobe.runner.upgrade.Upgrade;
import dev.strobe.state.Checkpoint;
import dev.strobe.state.CheckpointException;
import dev.strobe.state.CheckpointFactory;
import dev.strobe.state.CheckpointReader;
import dev.strobe.state.CheckpointSettings;
import dev.strobe.state.PinnedCommit;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Opens the checkpoint that a job's options name, and upgrades it to fit the job's code. */
final class Checkpoints {
  private static final Logger LOG = LoggerFactory.getLogger(StrobeRunner.class);

  private Checkpoints() {}

  static Checkpoint open(StrobeOptions options, PlannedJob planned, int parallelism) {
    NewJob newJob = planned.job();
    CheckpointSettings settings = RunnerSettings.forCheckpoint(options);
    String location = options.getCheckpointLocation();
    if (location == null) {
      return inMemory(options, newJob.plan());
    }
    // All refusals come before the claim, so that they stop no job and change no file.
    Found found = refuseIncompatible(location, options.getRestoreCommit(), newJob);
    Supplier<Checkpoint> claim =
        () -> CheckpointFactory.open(location, settings, options.getRestoreCommit());
    Optional<FlinkStart> fromFlink = FlinkStart.of(options);
    if (fromFlink.isPresent() && !found.hasCommit()) {
      try (SavepointImporter.Import prepared = fromFlink.get().prepare(planned)) {
        return upgrade(
            claim.get(),
            location,
            newJob,
            Optional.empty(),
            empty -> prepared.writeTo(empty, parallelism));
      }
    }
    String savepoint = options.getFromSavepoint();
    if (found.hasCommit() || savepoint == null) {
      return upgrade(claim.get(), location, newJob, found.upgrade(), unused -> {});
    }
    try (CheckpointReader source = CheckpointReader.open(savepoint);
        PinnedCommit pinned = source.pin(null)) {
      Upgrade checked = new Upgrade(pinned.commit(), savepoint, newJob);
      checked.refuseProblems();
      LOG.info("Copying the savepoint at {} to {}", savepoint, location);
      return upgrade(
          claim.get(),
          location,
          newJob,
          Optional.of(checked),
          empty -> empty.startFrom(source, pinned.commit(), (bytes, total) -> {}));
    }
  }

  /** A damaged commit has no upgrade. */
  private record Found(boolean hasCommit, Optional<Upgrade> upgrade) {}

  /** Throws if the job cannot resume from the location. */
  private static Found refuseIncompatible(
      String location, @Nullable String chosenCommit, NewJob newJob) {
    try (CheckpointReader reader = CheckpointReader.open(location)) {
      Optional<Upgrade> upgrade =
          reader
              .toResumeFrom(chosenCommit)
              .map(found -> new Upgrade(found.commit(), location, newJob));
      upgrade.ifPresent(Upgrade::refuseProblems);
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
      Optional<Upgrade> checked,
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
                      .orElseGet(() -> new Upgrade(commit, location, newJob)))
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
    if (FlinkStart.of(options).isPresent()) {
      throw new IllegalArgumentException(
          "--savepointPath needs a --checkpointLocation to be imported into.");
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

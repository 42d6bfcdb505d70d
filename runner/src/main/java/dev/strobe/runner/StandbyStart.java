package dev.strobe.runner;

import static java.util.Objects.requireNonNull;

import dev.strobe.execution.job.ExecutionBackend;
import dev.strobe.execution.job.StandbyDriver;
import dev.strobe.execution.local.LocalBackend;
import dev.strobe.execution.plan.Step;
import dev.strobe.execution.standby.Standby;
import dev.strobe.runner.upgrade.PlannedJob;
import dev.strobe.runner.upgrade.Resumption;
import dev.strobe.state.Checkpoint;
import dev.strobe.state.Commit;
import dev.strobe.state.Lease;
import dev.strobe.state.WatchedCheckpoint;
import dev.strobe.translation.primitives.InFlightSteps;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A start with {@code --standby}. It makes the same checks and upgrade as any other, but later. */
final class StandbyStart implements Standby.Candidate {
  private final StrobeOptions options;
  private final PlannedJob planned;
  private final StepPreparation preparation;
  private final ExecutionBackend backend;
  private final WarmUp warmUp;

  /** The names of the steps that this process will run. Null until {@link #begin} returns. */
  private volatile @Nullable List<String> steps;

  StandbyStart(
      StrobeOptions options,
      PlannedJob planned,
      StepPreparation preparation,
      ExecutionBackend backend) {
    this.options = options;
    this.planned = planned;
    this.preparation = preparation;
    this.backend = backend;
    this.warmUp = WarmUp.of(planned.job().plan(), backend.settings().parallelism());
  }

  /** Takes a first look, which refuses a job that does not fit, and claims one without an owner. */
  StandbyDriver begin() throws InterruptedException {
    WatchedCheckpoint checkpoint =
        WatchedCheckpoint.open(
            location(),
            RunnerSettings.forCheckpoint(options),
            options.getRestoreCommit(),
            RunnerSettings.leaseTerm(options));
    StandbyDriver driver = new StandbyDriver(checkpoint, this, this::follow);
    try {
      // The plan may need further steps for imported state, which only the first commit tells.
      boolean imports = FlinkStart.of(options).isPresent() || options.getFromSavepoint() != null;
      var unused = driver.stepUntil(() -> !imports || driver.standby().lastCommit().isPresent());
      Standby standby = driver.standby();
      steps = stepsFor(standby.claimed().map(Checkpoint::latest).orElseGet(standby::lastCommit));
      return driver;
    } catch (InterruptedException | RuntimeException | Error e) {
      driver.close();
      throw e;
    }
  }

  /** The JVM comes first, since stores that pause in following may have to be loaded again. */
  private boolean follow(Commit commit) {
    // A cluster's tasks run in other JVMs.
    if (backend instanceof LocalBackend) {
      warmUp.run();
    }
    return backend.follow(planned.job().plan(), location(), commit);
  }

  @Override
  public void refuseMisfit(Commit commit) {
    var unused = Checkpoints.refuseMisfit(options, planned.job(), commit, location());
  }

  @Override
  public boolean goesBack(Commit commit) {
    return commit.fallback() != null && Resumption.of(commit, location(), planned.job()).goesBack();
  }

  @Override
  public Optional<Checkpoint> takeOver(Supplier<Optional<Checkpoint>> claim) {
    return Checkpoints.open(
            options,
            planned,
            backend.settings().parallelism(),
            location(),
            () -> {
              Optional<Checkpoint> claimed = claim.get();
              claimed.flatMap(Checkpoint::lease).ifPresent(Lease::keep);
              claimed.ifPresent(won -> warmUp.cancel());
              claimed.ifPresent(preparation::completeAfterClaim);
              return claimed;
            })
        .map(this::requireSteps);
  }

  /**
   * The plan was made for an earlier commit. After a rename, an import or going back, imported
   * output may wait at a step that the plan lacks, and the first commit would drop it.
   */
  private Checkpoint requireSteps(Checkpoint checkpoint) {
    List<String> present = steps;
    if (present != null && !present.containsAll(stepsFor(checkpoint.latest()))) {
      checkpoint.close();
      throw new IllegalStateException(
          "The checkpoint at %s holds imported output that this standby did not plan for when it started. Nothing is lost. Start this process again."
              .formatted(location()));
    }
    return checkpoint;
  }

  private List<String> stepsFor(Optional<Commit> commit) {
    return InFlightSteps.addFor(planned.job().plan(), commit).steps().stream()
        .map(Step::name)
        .toList();
  }

  private String location() {
    return requireNonNull(options.getCheckpointLocation());
  }
}

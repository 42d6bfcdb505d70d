package dev.strobe.runner;

import static java.util.Objects.requireNonNull;

import dev.strobe.execution.job.ExecutionBackend;
import dev.strobe.execution.job.StandbyDriver;
import dev.strobe.execution.local.LocalBackend;
import dev.strobe.execution.standby.Standby;
import dev.strobe.runner.upgrade.PlannedJob;
import dev.strobe.runner.upgrade.Resumption;
import dev.strobe.state.Checkpoint;
import dev.strobe.state.Commit;
import dev.strobe.state.Lease;
import dev.strobe.state.WatchedCheckpoint;
import java.util.Optional;
import java.util.function.Supplier;

/** A start with {@code --standby}. It makes the same checks and upgrade as any other, but later. */
record StandbyStart(
    StrobeOptions options, PlannedJob planned, ExecutionBackend backend, WarmUp warmUp)
    implements Standby.Candidate {

  StandbyStart(StrobeOptions options, PlannedJob planned, ExecutionBackend backend) {
    this(
        options,
        planned,
        backend,
        WarmUp.of(planned.job().plan(), backend.settings().parallelism()));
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
          return claimed;
        });
  }

  private String location() {
    return requireNonNull(options.getCheckpointLocation());
  }
}

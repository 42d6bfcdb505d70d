package dev.strobe.validation.simulation;

import dev.strobe.execution.standby.Standby;
import dev.strobe.state.Checkpoint;
import dev.strobe.state.CheckpointException;
import dev.strobe.state.CheckpointSettings;
import dev.strobe.state.Commit;
import dev.strobe.state.WatchedCheckpoint;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** Steps the real {@link Standby} when it is due, as {@code StandbyDriver} does. */
final class SimulatedStandby implements Standby.Candidate {
  static final String LOSES = "standby loses the race to claim";

  final Background follower = new Background(/* hasOneThread= */ true);
  private final Environment environment;
  private final SimulatedProcess process;
  private final Runnable beforeClaim;
  private final Standby standby;
  private boolean hasFollowed;
  private long dueAt = Long.MIN_VALUE;

  SimulatedStandby(
      Environment environment,
      SimulatedProcess process,
      CheckpointSettings settings,
      Duration term,
      Predicate<Commit> warmUp,
      Runnable beforeClaim) {
    this.environment = environment;
    this.process = process;
    this.beforeClaim = beforeClaim;
    this.standby =
        new Standby(
            new WatchedCheckpoint(process.storage, settings, null, term),
            this,
            commit -> {
              hasFollowed = true;
              return warmUp.test(commit);
            },
            follower,
            process.clock);
  }

  boolean isDue() {
    return process.clock.ticks() >= dueAt;
  }

  Optional<Standby.Outcome> step() {
    process.clock.mayMislead();
    boolean hadEnded = environment.roles.hasEnded();
    try {
      dueAt = standby.step();
    } catch (CheckpointException e) {
      throw new AssertionError("A standby must outlast storage's failures, and other owners", e);
    }
    environment.require(
        hasFollowed || !follower.isDone() || standby.status().lagCommits() == 0,
        "A standby leaves its stores cold");
    if (standby.claimed().isPresent()) {
      environment.roles.standbyOwns(process.storage.claim(), hadEnded);
    }
    return standby.outcome();
  }

  void waitAgain() {
    standby.waitAgain();
    dueAt = Long.MIN_VALUE;
  }

  /** Every process has the same code. */
  @Override
  public void refuseMisfit(Commit commit) {}

  @Override
  public Optional<Checkpoint> takeOver(Supplier<Optional<Checkpoint>> claim) {
    beforeClaim.run();
    process.storage.allowWrites(true);
    Optional<Checkpoint> won = Optional.empty();
    try {
      won = claim.get();
    } finally {
      process.storage.allowWrites(won.isPresent());
    }
    if (won.isEmpty()) {
      environment.happened(LOSES);
    }
    return won;
  }
}

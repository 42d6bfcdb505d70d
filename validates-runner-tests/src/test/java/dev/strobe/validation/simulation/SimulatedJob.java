package dev.strobe.validation.simulation;

import static dev.strobe.execution.operator.Timestamps.NEVER;
import static org.assertj.core.api.Assertions.assertThat;

import dev.strobe.execution.epoch.Coordinator;
import dev.strobe.execution.epoch.JobEnd;
import dev.strobe.execution.epoch.JobRecord;
import dev.strobe.execution.job.JobSettings;
import dev.strobe.execution.job.RestartStrategy;
import dev.strobe.execution.operator.StepException;
import dev.strobe.execution.plan.Plan;
import dev.strobe.execution.plan.PoisonPolicy;
import dev.strobe.execution.plan.Scale;
import dev.strobe.execution.plan.ScaleOverride;
import dev.strobe.execution.scale.RescaleStatus;
import dev.strobe.execution.scale.Rescaler;
import dev.strobe.execution.standby.Standby;
import dev.strobe.execution.task.TaskEvent;
import dev.strobe.operators.shared.BeamResources;
import dev.strobe.state.Checkpoint;
import dev.strobe.state.CheckpointException;
import dev.strobe.state.CheckpointFactory;
import dev.strobe.state.Commit;
import dev.strobe.state.Departure;
import dev.strobe.state.Lease;
import dev.strobe.state.OwnershipLostException;
import dev.strobe.state.Stores;
import dev.strobe.translation.primitives.InFlightSteps;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.Set;

/**
 * What {@code RunningJob} does on its thread, cut into turns: it waits or claims, makes attempts,
 * rescales, and leaves or waits again.
 */
final class SimulatedJob {
  static final String WAITS_AGAIN = "replaced owner stands by again";
  static final String SEES_THE_END = "standby ends with the job";
  static final String LEASE_SEES_RIVAL = "lease tells an owner that it is replaced";
  static final String LETS_GO = "owner fails for good and lets go";
  static final String NEW_PARALLELISM = "parallelism changes in place";
  static final String NEW_MODE = "mode changes in place";
  static final String RESCALE_FAILS = "rescale fails";

  private static final int MAX_DEAD_LETTERS = 1000;

  private final Simulator simulator;
  private final Environment environment;
  private final SimulatedProcess process;
  private final Simulator.Job job;
  private final Plan plan;
  private final boolean standsBy;
  private final Duration term;
  private final SimulatedBackend backend;
  private final Rescaler rescaler;
  private final BeamResources resources = new BeamResources(Plans.OPTIONS);
  private final Background checkpointWork = new Background(/* hasOneThread= */ false);

  /** One thread, since a replica's lock does not keep out an actor that is on the same stack. */
  private final Background rescaleWork = new Background(/* hasOneThread= */ true);

  private final Runnable supervisor = this::supervise;
  private final Runnable leaseKeeper = this::keepLease;

  private SimulatedStandby standby;
  private int scaleBeforeClaim;

  // These last for one tenure.
  private Checkpoint checkpoint;
  private RestartStrategy restarts;
  private long leaseDueAt;
  private boolean isRenewing;
  private boolean hasFailed;
  private long restartAt;
  private boolean draining;
  private Runnable afterClosing;

  /** Null until someone asks the process to end. */
  private Departure departure;

  private SimulatedAttempt attempt;
  private long epochBeforeAttempt;
  private long epochLookedAt;
  private boolean hasStopped;

  SimulatedJob(
      Simulator simulator,
      Environment environment,
      SimulatedProcess process,
      Simulator.Job job,
      JobSettings settings,
      boolean standsBy) {
    this.simulator = simulator;
    this.environment = environment;
    this.process = process;
    this.job = job;
    this.plan = job.plan().with(new ScaleOverride(Scale.NONE, settings.scale()));
    this.standsBy = standsBy;
    this.term = Duration.ofMillis(environment.random.nextInt(1200, 2500));
    this.backend = new SimulatedBackend(environment, process, settings);
    this.rescaler = new Rescaler(plan, backend, rescaleWork, () -> {}, process.clock);
  }

  void addActorsTo(List<Runnable> actors) {
    long now = process.clock.ticks();
    if (checkpoint == null
        ? standby == null || standby.isDue()
        : attempt != null || afterClosing != null || departure != null || now >= restartAt) {
      actors.add(supervisor);
    }
    checkpointWork.addActorsTo(actors);
    rescaleWork.addActorsTo(actors);
    if (standby != null) {
      standby.follower.addActorsTo(actors);
    }
    if (attempt != null) {
      attempt.addActorsTo(actors);
    }
    if (checkpoint != null && now >= leaseDueAt) {
      actors.addAll(Collections.nCopies(simulator.isCalm() ? actors.size() + 1 : 3, leaseKeeper));
    }
  }

  /** Whether it believes that it owns the job, and has not begun to leave. */
  boolean isOwner() {
    return checkpoint != null && afterClosing == null && !(hasStopped && departure != null);
  }

  /** Null unless there is one. */
  SimulatedAttempt attempt() {
    return attempt;
  }

  /** Null unless a rescale is under way. */
  RescaleStatus.Phase rescalePhase() {
    RescaleStatus.Progress progress = rescaler.status().underWay();
    return progress == null ? null : progress.phase();
  }

  void end(Departure why) {
    departure = departure == null ? why : departure;
    if (attempt != null) {
      attempt.graph.coordinator().stop();
    }
  }

  boolean wasToldToStop() {
    return departure == Departure.STOPPED;
  }

  void drain() {
    draining = true;
    if (attempt != null) {
      attempt.graph.coordinator().drain();
    }
  }

  private void keepLease() {
    isRenewing = true;
    leaseDueAt = lease().step(process.clock.ticks());
    isRenewing = false;
  }

  private Lease lease() {
    return checkpoint.lease().orElseThrow();
  }

  private void supervise() {
    try {
      if (checkpoint == null) {
        acquire();
      } else if (afterClosing != null) {
        closeCheckpoint();
      } else if (attempt != null) {
        coordinate();
      } else if (departure != null) {
        leave(departure, SimulatedProcess.Status.DEAD);
      } else if (standby == null || standby.follower.isDone()) {
        startAttempt();
      }
    } catch (CheckpointException | OwnershipLostException e) {
      requireExpected(e);
      if (checkpoint == null) {
        process.status = SimulatedProcess.Status.DEAD;
      } else {
        recoverFrom(e, 0);
      }
    }
  }

  private void acquire() {
    if (departure != null) {
      process.status = SimulatedProcess.Status.DEAD;
    } else if (!standsBy) {
      beforeClaim();
      environment.roles.setEnded(false);
      own(
          CheckpointFactory.openForJob(
              process.storage, process.checkpointSettings(checkpointWork), null, term));
    } else if (standby == null) {
      standby =
          new SimulatedStandby(
              environment,
              process,
              process.checkpointSettings(checkpointWork),
              term,
              commit -> backend.follow(plan, commit),
              this::beforeClaim);
    } else {
      standby.step().ifPresent(this::endWait);
    }
  }

  private void beforeClaim() {
    scaleBeforeClaim = environment.roles.confirmedScale();
    process.planFaultForTenure();
  }

  private void endWait(Standby.Outcome outcome) {
    if (outcome instanceof Standby.Outcome.TookOver won) {
      simulator.noteTakeover();
      own(won.checkpoint());
    } else {
      environment.happened(SEES_THE_END);
      process.status = SimulatedProcess.Status.FINISHED;
    }
  }

  private void own(Checkpoint claimed) {
    checkpoint = claimed;
    rescaler.resumeFrom(claimed.latest());
    if (simulator.hasOneCommandLine()) {
      environment.roles.startsWith(backend.scaleOf(rescaler.plan()), scaleBeforeClaim);
    }
    PoisonPolicy poison = new PoisonPolicy(job.shape().poisoned() ? MAX_DEAD_LETTERS : 0, Set.of());
    restarts = new RestartStrategy(3, poison, /* isStreaming= */ true);
    leaseDueAt = Long.MIN_VALUE;
    restartAt = Long.MIN_VALUE;
    epochLookedAt = committedEpoch();
    epochBeforeAttempt = committedEpoch();
    hasFailed = false;
    hasStopped = false;
    draining = false;
    lease()
        .whenLost(
            lost -> {
              if (attempt != null && (standsBy || lease().isWatched())) {
                environment.happened(LEASE_SEES_RIVAL);
                attempt.graph.coordinator().post(new TaskEvent.Failed(lost));
              }
            });
  }

  private void startAttempt() {
    epochBeforeAttempt = committedEpoch();
    if (hasFailed) {
      environment.happened("restart in the same process");
      checkpoint.confirmOwnership();
      resources.returnTo(committedEpoch());
    }
    if (!job.imported().isEmpty() && checkpoint.latest().isEmpty()) {
      ImportedOutput.commit(job, checkpoint, process.newScratchPath());
      environment.happened(ImportedOutput.IMPORTED);
      epochBeforeAttempt = committedEpoch();
    }
    Plan next = InFlightSteps.addFor(rescaler.plan(), checkpoint.latest()).with(restarts.poison());
    JobSettings settings = backend.settingsFor(next);
    environment.happened(settings.realTime() ? "runs in real time" : "runs micro-batches");
    Stores stores = backend.openStores(next, checkpoint);
    try {
      attempt =
          new SimulatedAttempt(
              environment, process, job.withPlan(next), settings, checkpoint, stores, resources);
    } catch (RuntimeException e) {
      stores.close();
      throw e;
    }
    hasStopped = false;
    if (departure != null) {
      attempt.graph.coordinator().stop();
    }
    if (draining) {
      attempt.graph.coordinator().drain();
    }
  }

  private long committedEpoch() {
    return checkpoint.latest().map(Commit::epoch).orElse(0L);
  }

  private void coordinate() {
    Coordinator coordinator = attempt.graph.coordinator();
    attempt.graph.step();
    lookAtCommit();
    if (!hasStopped && !attempt.isCancelled()) {
      rescaler.step(coordinator, checkpoint.latest());
    }
    Throwable failure = coordinator.failure();
    if (!hasStopped && coordinator.isDone() && !coordinator.hasUsedUpItsInput()) {
      hasStopped = true;
      attempt.stoppedCleanly();
      if (departure != null) {
        environment.happened(departure == Departure.STOPPED ? "stop" : RoleChecker.HAND_OVER);
        lease().leave(departure);
      }
    }
    if (failure != null) {
      attempt.cancel();
    } else if (!coordinator.isDone()) {
      takeRequests(coordinator);
    }
    if (attempt.isQuiet() && (failure != null || coordinator.isDone())) {
      attempt.close();
      attempt = null;
      endAttempt(coordinator);
    }
  }

  private void lookAtCommit() {
    if (committedEpoch() != epochLookedAt) {
      epochLookedAt = committedEpoch();
      if (epochLookedAt > epochBeforeAttempt) {
        backend.releaseWarmStores();
      }
      if (attempt.graph.coordinator().isDraining()
          && JobRecord.decode(checkpoint.latest().orElseThrow().metadata()).draining()) {
        environment.roles.committedDrain(process.storage.claim());
      }
    }
  }

  private void takeRequests(Coordinator coordinator) {
    Random random = environment.random;
    if (environment.poison.hasStruck() && random.nextInt(40) == 0) {
      new LetterDesk(environment, process.newScratchPath()).visit(coordinator);
    }
    if (random.nextInt(25) == 0 && rescalePhase() == null && simulator.takesRescale()) {
      rescale(
          new Scale(
              random.nextInt(4) == 0 ? null : Integer.valueOf(random.nextInt(1, 5)),
              random.nextInt(4) == 0 ? null : Boolean.valueOf(random.nextBoolean())));
    }
  }

  private void rescale(Scale change) {
    Scale from = backend.scaleOf(rescaler.plan());
    Scale to = from.with(change);
    if (to.equals(from)) {
      return;
    }
    Runnable confirm = environment.roles.asksFor(to);
    var unused =
        rescaler
            .request(change)
            .whenComplete(
                (done, failure) -> {
                  if (failure != null) {
                    environment.happened(RESCALE_FAILS);
                  } else {
                    confirm.run();
                    environment.happened(
                        to.realTime().equals(from.realTime()) ? NEW_PARALLELISM : NEW_MODE);
                  }
                });
    process.planFaultInRescale();
  }

  private void endAttempt(Coordinator coordinator) {
    Throwable failure = coordinator.failure();
    if (failure != null) {
      requireExpected(failure);
      recoverFrom(failure, coordinator.committingMillis());
    } else if (coordinator.hasUsedUpItsInput()) {
      JobEnd.record(checkpoint);
      environment.roles.setEnded(!simulator.hasPlainRival(process));
      leave(Departure.FINISHED, SimulatedProcess.Status.FINISHED);
    } else if (departure == null) {
      assertThat(rescaler.afterStop()).as("the stop is a rescale's").isTrue();
      hasFailed = false;
      resources.returnTo(committedEpoch());
    }
  }

  private void recoverFrom(Throwable failure, long committingMillis) {
    hasFailed = true;
    if (departure != null || rescaler.afterFailure(failure, checkpoint.latest())) {
      return;
    }
    long delay =
        restarts.restartsCarefully(failure, committedEpoch() > epochBeforeAttempt, committingMillis)
            ? 0
            : restarts.delayAfter(failure, committingMillis);
    if (delay > 0 && StepException.in(failure).map(StepException::undecided).isPresent()) {
      environment.poison.blameRecords();
    }
    if (delay != NEVER) {
      restartAt = process.clock.ticks() + delay;
    } else if (standsBy && lease().isLost()) {
      rescaler.end("It is replaced.", checkpoint.latest());
      afterClosing = this::waitAgain;
    } else {
      if (!process.storage.isDeposed()) {
        environment.happened(LETS_GO);
      }
      leave(Departure.LET_GO, SimulatedProcess.Status.DEAD);
    }
  }

  private void waitAgain() {
    environment.happened(WAITS_AGAIN);
    process.storage.allowWrites(false);
    standby.waitAgain();
  }

  private void leave(Departure how, SimulatedProcess.Status end) {
    rescaler.end("It ends.", checkpoint.latest());
    afterClosing = () -> process.status = end;
    lease().leave(how);
  }

  /** Closing waits for the checkpoint's threads. */
  private void closeCheckpoint() {
    if (!isRenewing && !checkpointWork.isBusy() && rescaleWork.isDone()) {
      Checkpoint closing = checkpoint;
      leaseDueAt = NEVER;
      resources.returnTo(committedEpoch());
      closing.close();
      checkpoint = null;
      afterClosing.run();
      afterClosing = null;
    }
  }

  /** A failure that no injected fault explains is a bug, even if a restart would hide it. */
  private void requireExpected(Throwable failure) {
    for (Throwable each = failure; each != null; each = each.getCause()) {
      if (each instanceof OwnershipLostException) {
        assertThat(process.storage.isDeposed()).isTrue();
        environment.happened("old owner stops");
        return;
      }
      if (each instanceof CheckpointException storageFailure
          && (!storageFailure.isDamage() || process.storage.isDeposed())) {
        environment.happened("storage fails for good");
        return;
      }
      if (each instanceof CheckpointException && job.bug() == Simulator.Bug.SKIP_OWNERSHIP_CHECK) {
        // Two owners have purged each other's files, and no process can go on.
        simulator.abandon();
        return;
      }
      if (each instanceof Environment.InjectedFailure || Poison.explains(each)) {
        return;
      }
    }
    throw new AssertionError("An unexpected failure", failure);
  }

  /** Frees native memory and files. */
  void close() {
    if (attempt != null) {
      attempt.close();
    }
    backend.close();
  }
}

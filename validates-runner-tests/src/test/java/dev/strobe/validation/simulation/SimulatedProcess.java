package dev.strobe.validation.simulation;

import static dev.strobe.execution.operator.Timestamps.NEVER;
import static org.assertj.core.api.Assertions.assertThat;

import dev.strobe.execution.epoch.Coordinator;
import dev.strobe.execution.job.JobSettings;
import dev.strobe.execution.job.RestartStrategy;
import dev.strobe.execution.operator.StepException;
import dev.strobe.execution.plan.PoisonPolicy;
import dev.strobe.operators.shared.BeamResources;
import dev.strobe.state.Checkpoint;
import dev.strobe.state.CheckpointException;
import dev.strobe.state.CheckpointFactory;
import dev.strobe.state.CheckpointSettings;
import dev.strobe.state.CheckpointThreads;
import dev.strobe.state.Commit;
import dev.strobe.state.OwnershipLostException;
import dev.strobe.translation.primitives.InFlightSteps;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.Executor;

/**
 * One start of the job, in a random mode and parallelism, until it ends or its planned fault
 * occurs.
 */
final class SimulatedProcess {
  /** Unwinds the stack of a process that is dead. */
  static final class Killed extends Error {}

  enum Status {
    RUNNING,
    DEAD,
    FINISHED
  }

  private static final int MAX_DEAD_LETTERS = 1000;

  private final Simulator simulator;
  private final Environment environment;
  private final Simulator.Job job;
  private final Path scratch;
  private final JobSettings settings;
  private final FaultyStorage storage;
  private final BeamResources resources = new BeamResources(Plans.OPTIONS);
  private final RestartStrategy restarts;
  private final List<Runnable> background = new ArrayList<>();
  private final Runnable supervisor = this::supervise;

  Status status = Status.RUNNING;
  private PlannedFault plannedFault;
  private int occurrences;
  private int turns;
  private long pausedUntilTurn;
  private Checkpoint checkpoint;
  private SimulatedAttempt attempt;
  private long restartAt = Long.MIN_VALUE;
  private long epochBeforeAttempt;

  SimulatedProcess(
      Simulator simulator,
      Environment environment,
      Simulator.Job job,
      PlannedFault plannedFault,
      Path scratch) {
    this.simulator = simulator;
    this.environment = environment;
    this.job = job;
    this.plannedFault = plannedFault;
    this.scratch = scratch;
    PoisonPolicy poison = new PoisonPolicy(job.shape().poisoned() ? MAX_DEAD_LETTERS : 0, Set.of());
    this.restarts = new RestartStrategy(3, poison, /* isStreaming= */ true);
    Random random = environment.random;
    boolean realTime = random.nextBoolean();
    this.settings =
        new JobSettings(
            realTime,
            random.nextBoolean() ? null : Long.valueOf(random.nextInt(50, 400)),
            /* availableNow= */ false,
            random.nextInt(1, 4),
            job.onDisk() ? 1 << 10 : 1 << 30,
            new JobSettings.Recovery(0, random.nextInt(3), random.nextBoolean()));
    this.storage =
        new FaultyStorage(environment, this, job.bug() == Simulator.Bug.SKIP_OWNERSHIP_CHECK);
    environment.happened(realTime ? "runs in real time" : "runs micro-batches");
  }

  /** The actors that could run next. Each actor stands for a thread. */
  List<Runnable> actors() {
    List<Runnable> actors = new ArrayList<>();
    if (status == Status.RUNNING && simulator.turn() >= pausedUntilTurn) {
      actors.add(supervisor);
      actors.addAll(background);
      if (attempt != null) {
        attempt.addActorsTo(actors);
      }
    }
    return actors;
  }

  void run(Runnable actor) {
    try {
      if (++turns >= plannedFault.turns()) {
        applyPlannedFault("between steps");
      }
      background.remove(actor);
      actor.run();
    } catch (Killed dead) {
      assertThat(status).isNotEqualTo(Status.RUNNING);
    }
  }

  /** Called at each step of a commit or a recovery. */
  void reach(String step) {
    if (status == Status.RUNNING
        && step.equals(plannedFault.step())
        && ++occurrences == plannedFault.occurrence()) {
      applyPlannedFault("at " + step);
    }
    if (status != Status.RUNNING) {
      throw new Killed();
    }
  }

  Simulator.Bug bug() {
    return job.bug();
  }

  boolean isDeposed() {
    return storage.isDeposed();
  }

  /** Storage takes time, in which everything else goes on. */
  void awaitStorage() {
    if (status == Status.RUNNING) {
      simulator.takeTurns(
          environment.injects("storage is slow", 100) ? 200 : environment.random.nextInt(6));
    }
  }

  /** A task sleeps, while everything else goes on. */
  void pause(long millis) {
    long until = environment.millis() + millis;
    simulator.takeTurns(environment.random.nextInt(6));
    environment.advance(Math.max(0, until - environment.millis()));
    reach("wake");
  }

  private void applyPlannedFault(String where) {
    PlannedFault.Kind kind = plannedFault.kind();
    plannedFault = PlannedFault.NONE;
    switch (kind) {
      case CRASH -> {
        environment.happened("crash " + where);
        status = Status.DEAD;
        throw new Killed();
      }
      case PAUSE -> {
        environment.happened("pause " + where);
        int turnsAsleep = environment.random.nextInt(20, 500);
        pausedUntilTurn = simulator.turn() + turnsAsleep;
        simulator.startProcess();
        simulator.takeTurns(turnsAsleep);
        environment.advance(environment.random.nextBoolean() ? 300_000 : 0);
      }
      case STOP -> {
        if (attempt != null) {
          environment.happened("stop");
          attempt.graph.coordinator().stop();
        }
      }
      case NONE -> {}
    }
  }

  private void supervise() {
    try {
      if (checkpoint == null) {
        checkpoint =
            CheckpointFactory.open(
                storage, checkpointSettings(background::add, environment::advance));
      } else if (attempt != null) {
        coordinate();
      } else if (environment.millis() >= restartAt) {
        startAttempt();
      }
    } catch (CheckpointException | OwnershipLostException e) {
      requireExpected(e);
      status = Status.DEAD;
    }
  }

  static CheckpointSettings checkpointSettings(
      Executor background, CheckpointSettings.Sleeper sleeper) {
    return new CheckpointSettings(
        CheckpointThreads.simulatedBy(background),
        sleeper,
        Duration.ofMinutes(2),
        3,
        48 << 20,
        3,
        false);
  }

  private void startAttempt() {
    if (restartAt != Long.MIN_VALUE) {
      environment.happened("restart in the same process");
      checkpoint.confirmOwnership();
      resources.returnTo(committedEpoch());
    }
    if (!job.imported().isEmpty() && checkpoint.latest().isEmpty()) {
      ImportedOutput.commit(job, checkpoint, scratch.resolve("import"));
      environment.happened(ImportedOutput.IMPORTED);
    }
    epochBeforeAttempt = committedEpoch();
    Simulator.Job planned =
        job.withPlan(InFlightSteps.addFor(job.plan(), checkpoint.latest()).with(restarts.poison()));
    attempt =
        new SimulatedAttempt(
            environment, planned, settings, checkpoint, storage, resources, scratch);
  }

  private long committedEpoch() {
    return checkpoint.latest().map(Commit::epoch).orElse(0L);
  }

  private void coordinate() {
    Coordinator coordinator = attempt.graph.coordinator();
    attempt.graph.step();
    Throwable failure = coordinator.failure();
    if (failure != null) {
      attempt.graph.cancel();
    } else if (environment.poison.hasStruck() && environment.random.nextInt(40) == 0) {
      new LetterDesk(environment, scratch.resolve("desk")).visit(coordinator);
    }
    if (!attempt.isQuiet()) {
      return;
    }
    if (failure != null) {
      requireExpected(failure);
      attempt.close();
      attempt = null;
      long committingMillis = coordinator.committingMillis();
      long delay =
          restarts.restartsCarefully(
                  failure, committedEpoch() > epochBeforeAttempt, committingMillis)
              ? 0
              : restarts.delayAfter(failure, committingMillis);
      if (delay > 0 && StepException.in(failure).map(StepException::undecided).isPresent()) {
        environment.poison.blameRecords();
      }
      restartAt = environment.millis() + delay;
      status = delay == NEVER ? Status.DEAD : status;
    } else if (coordinator.isDone()) {
      status = coordinator.hasUsedUpItsInput() ? Status.FINISHED : Status.DEAD;
    }
  }

  /** A failure that no injected fault explains is a bug, even if a restart would hide it. */
  private void requireExpected(Throwable failure) {
    for (Throwable each = failure; each != null; each = each.getCause()) {
      if (each instanceof OwnershipLostException) {
        assertThat(storage.isDeposed()).isTrue();
        environment.happened("old owner stops");
        return;
      }
      if (each instanceof CheckpointException storageFailure
          && (!storageFailure.isDamage() || storage.isDeposed())) {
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

  /** Frees native memory and files. Nothing of it reaches the simulated disk. */
  void close() {
    status = status == Status.RUNNING ? Status.DEAD : status;
    if (attempt != null) {
      environment.running = this;
      attempt.close();
    }
  }
}

package dev.strobe.validation.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.strobe.execution.job.JobSettings;
import dev.strobe.execution.scale.RescaleStatus;
import dev.strobe.state.CheckpointSettings;
import dev.strobe.state.CheckpointThreads;
import dev.strobe.state.Departure;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Executor;

/** One start of the job, with its own clock and storage, and the faults that befall it. */
final class SimulatedProcess {
  /** Unwinds the stack of a process that is dead. */
  static final class Killed extends Error {}

  enum Status {
    RUNNING,
    DEAD,
    FINISHED
  }

  static final String STOP_MEETS_CLAIM = "owner is stopped while a standby claims";
  static final String DIES_ACROSS_A_STOP = "standby dies after a claim that crossed a stop";

  final boolean standsBy;
  final SkewedClock clock;
  final FaultyStorage storage;
  private final Simulator simulator;
  private final Environment environment;
  private final Simulator.Job job;
  private final Path scratch;
  private final SimulatedJob running;

  Status status = Status.RUNNING;
  private PlannedFault plannedFault = PlannedFault.NONE;
  private boolean awaitsRescale;
  private boolean hasFaultForTenure;
  private int occurrences;
  private int turns;
  private long pausedUntilTurn;
  private int scratchPaths;

  SimulatedProcess(
      Simulator simulator,
      Environment environment,
      Simulator.Job job,
      JobSettings settings,
      boolean standsBy,
      Path scratch) {
    this.simulator = simulator;
    this.environment = environment;
    this.job = job;
    this.standsBy = standsBy;
    this.scratch = scratch;
    this.clock = new SkewedClock(environment, this::sleep);
    this.storage = new FaultyStorage(environment, this, job, standsBy);
    this.running = new SimulatedJob(simulator, environment, this, job, settings, standsBy);
  }

  /** The actors that could run next. Each actor stands for a thread. */
  List<Runnable> actors() {
    List<Runnable> actors = new ArrayList<>();
    if (status == Status.RUNNING && simulator.turn() >= pausedUntilTurn) {
      running.addActorsTo(actors);
    }
    return actors;
  }

  void run(Runnable actor) {
    try {
      clock.mayJump();
      if (++turns >= plannedFault.turns()) {
        applyPlannedFault("between steps");
      } else if (awaitsRescale) {
        reach("");
      }
      actor.run();
    } catch (Killed dead) {
      assertThat(status).isNotEqualTo(Status.RUNNING);
    }
  }

  /** Called at each step of a commit or a recovery. */
  void reach(String step) {
    if (status == Status.RUNNING
        && plannedFault.step().equals(awaitsRescale ? stepOfRescale() : step)
        && ++occurrences == plannedFault.occurrence()) {
      applyPlannedFault("at " + plannedFault.step());
    }
    if (status != Status.RUNNING) {
      throw new Killed();
    }
  }

  private String stepOfRescale() {
    RescaleStatus.Phase phase = running.rescalePhase();
    return phase == null ? "" : PlannedFault.stepOf(phase);
  }

  Simulator.Bug bug() {
    return job.bug();
  }

  boolean isDeposed() {
    return storage.isDeposed();
  }

  boolean isOwner() {
    return status == Status.RUNNING && running.isOwner();
  }

  boolean preparesRescale() {
    return running.rescalePhase() == RescaleStatus.Phase.PREPARING;
  }

  boolean wasToldToStop() {
    return running.wasToldToStop();
  }

  /** The attempt in which user code runs. */
  SimulatedAttempt attempt() {
    environment.require(running.attempt() != null, "User code runs outside an attempt");
    return running.attempt();
  }

  Path newScratchPath() {
    return scratch.resolve(Integer.toString(scratchPaths++));
  }

  /** Storage takes time, in which everything else goes on. */
  void awaitStorage() {
    if (status != Status.RUNNING) {
      return;
    }
    if (environment.injects("storage is slow", 100)) {
      simulator.takeTurns(200);
    } else if (!simulator.isCalm()) {
      simulator.takeTurns(environment.random.nextInt(6));
    }
  }

  void mayStallRead(String path) {
    if (status == Status.RUNNING) {
      simulator.mayStallRead(path);
    }
  }

  /** A thread sleeps, while everything else goes on. */
  private void sleep(long millis) {
    long until = environment.millis() + millis;
    simulator.takeTurns(environment.random.nextInt(6));
    // Standbys get the time to notice that this process has lost its storage.
    for (int i = 0; i < 200 && storage.isCutOff() && environment.millis() < until; i++) {
      simulator.takeTurns(1);
    }
    environment.advance(Math.max(0, until - environment.millis()));
    reach("wake");
  }

  void plan(PlannedFault fault) {
    plannedFault = fault;
    awaitsRescale = PlannedFault.RESCALE_STEPS.contains(fault.step());
    hasFaultForTenure = false;
    occurrences = 0;
    turns = 0;
  }

  /** Called before each claim. A fault that has not occurred yet stays. */
  void planFaultForTenure() {
    if (standsBy
        && !simulator.owners().isEmpty()
        && (mayCrossAFirstStop() || environment.random.nextInt(4) == 0)) {
      plan(PlannedFault.at(PlannedFault.Kind.PAUSE, "create claim"));
    } else if (!hasFaultForTenure) {
      plan(simulator.nextPlannedFault());
      hasFaultForTenure = true;
    }
  }

  void planFaultInRescale() {
    plan(PlannedFault.inRescale(environment.random));
  }

  private void applyPlannedFault(String where) {
    Random random = environment.random;
    PlannedFault.Kind kind = plannedFault.kind();
    plan(PlannedFault.NONE);
    String name = kind.label();
    environment.happened(name + " " + where);
    if (running.rescalePhase() != null) {
      environment.happened(name + " in a rescale");
    }
    if (isOwner() || standsBy) {
      environment.happened(name + (isOwner() ? " in an owner" : " in a standby"));
    }
    switch (kind) {
      case CRASH -> crash(where);
      case PAUSE -> pause(where);
      case CUT_OFF -> storage.cutOffFor(random.nextInt(random.nextInt(8) == 0 ? 200_000 : 8_000));
      case HAND_OVER, STOP, DRAIN -> end(kind);
      case NONE -> {}
    }
    // An owner that is left in peace would use up the input before the faults.
    if (plannedFault.equals(PlannedFault.NONE) && kind == PlannedFault.Kind.CUT_OFF && isOwner()) {
      plan(simulator.nextPlannedFault());
    }
  }

  private void pause(String where) {
    Random random = environment.random;
    int turnsAsleep = random.nextInt(20, where.equals("at deliver") ? 2000 : 500);
    if (job.standbys() == 0) {
      simulator.startProcess(/* standsBy= */ false);
    } else if (standsBy
        && where.equals("at create claim")
        && (mayCrossAFirstStop() || random.nextBoolean())) {
      if (letAStopCross()) {
        return;
      }
    }
    pausedUntilTurn = simulator.turn() + turnsAsleep + 1;
    simulator.takeTurns(turnsAsleep);
    pausedUntilTurn = 0;
    environment.advance(random.nextBoolean() ? 300_000 : 0);
  }

  private boolean mayCrossAFirstStop() {
    return !environment.faults.contains(RoleChecker.STOPPED)
        && !simulator.isCalm()
        && simulator.isAnyAlive(
            other -> other.isOwner() && other.pausedUntilTurn == 0 && !other.storage.isCutOff());
  }

  /** Holds this standby's claim back while the owner stops. Returns whether it has. */
  private boolean letAStopCross() {
    for (SimulatedProcess owner : simulator.owners()) {
      environment.happened(STOP_MEETS_CLAIM);
      owner.running.end(Departure.STOPPED);
    }
    if (environment.random.nextInt(3) > 0) {
      plan(PlannedFault.at(PlannedFault.Kind.CRASH, "created claim"));
    }
    pausedUntilTurn = Long.MAX_VALUE;
    for (int i = 0; i < 1000 && isAnyStopping() && !environment.roles.isStopped(); i++) {
      simulator.takeTurns(1);
    }
    pausedUntilTurn = 0;
    return environment.roles.isStopped();
  }

  private boolean isAnyStopping() {
    return simulator.isAnyAlive(other -> other.wasToldToStop() && other.pausedUntilTurn == 0);
  }

  private void crash(String where) {
    status = Status.DEAD;
    if (standsBy && where.equals("at created claim") && environment.roles.isStopped()) {
      environment.happened(DIES_ACROSS_A_STOP);
      if (job.bug() == Simulator.Bug.CLAIM_ENDS_A_STOP) {
        environment.disk.files.keySet().removeIf(path -> path.endsWith(".stop"));
      }
    }
    throw new Killed();
  }

  /** A standby refuses a drain, and only exits for the others. */
  private void end(PlannedFault.Kind kind) {
    if (kind != PlannedFault.Kind.DRAIN) {
      running.end(
          kind == PlannedFault.Kind.STOP && isOwner() ? Departure.STOPPED : Departure.HANDED_OVER);
    } else if (isOwner()) {
      running.drain();
    }
    plan(simulator.faultWhileLeaving(kind));
  }

  CheckpointSettings checkpointSettings(Executor background) {
    return checkpointSettings(background, clock, job.keepsChangelogs() ? 12 : 3);
  }

  static CheckpointSettings checkpointSettings(
      Executor background, CheckpointSettings.Sleeper sleeper, int commits) {
    return new CheckpointSettings(
        CheckpointThreads.simulatedBy(background),
        sleeper,
        Duration.ofMinutes(2),
        commits,
        48 << 20,
        commits,
        false);
  }

  /** Frees native memory and files. Nothing of it reaches the simulated disk. */
  void close() {
    status = status == Status.RUNNING ? Status.DEAD : status;
    environment.running = this;
    running.close();
  }
}

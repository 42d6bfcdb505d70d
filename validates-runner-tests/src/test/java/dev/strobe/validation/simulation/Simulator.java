package dev.strobe.validation.simulation;

import dev.strobe.execution.job.JobSettings;
import dev.strobe.execution.plan.Plan;
import dev.strobe.state.Stops;
import dev.strobe.state.WatchedCheckpoint;
import dev.strobe.state.scratch.ScratchFolder;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Predicate;

/**
 * Runs one generated job to its end, through faults, on one thread. The seed fixes everything.
 *
 * <p>An actor stands for a thread. One that waits for storage stays on the stack while others take
 * turns, so that they interleave with every step of a commit or a restore.
 */
final class Simulator {
  /** A fault in the protocol itself, which the checker must notice. */
  enum Bug {
    NONE,
    FINALIZE_BEFORE_COMMIT,
    SKIP_OWNERSHIP_CHECK,
    UNSTABLE_SHUFFLES,
    SHARD_ENDS_BEFORE_COMMIT,
    WORK_AFTER_A_STOP,
    CLAIM_ENDS_A_STOP;

    /** Such a run has no standbys or rescales, and only its output is checked. */
    boolean spoilsOutput() {
      return this != NONE && this != WORK_AFTER_A_STOP && this != CLAIM_ENDS_A_STOP;
    }
  }

  /** A job that is on disk has so little memory that it uses RocksDB and spill files. */
  record Job(
      Plans.Shape shape,
      Plan plan,
      boolean onDisk,
      boolean chargesByRequest,
      int standbys,
      Bug bug,
      List<Item> imported) {
    /** Purges are not delayed here, so with few commits retained a replica can only rebuild. */
    boolean keepsChangelogs() {
      return standbys > 1;
    }

    Job withPlan(Plan other) {
      return new Job(shape, other, onDisk, chargesByRequest, standbys, bug, imported);
    }
  }

  record Report(
      long seed, Plans.Shape shape, Checker.Verdict verdict, Set<String> faults, long trace) {}

  static final String WRONG_GUESS = "standby replaces an owner that is alive";
  static final String TAKEOVER = "standby replaces an owner that is gone";
  static final String RESUMED = "stop is lifted";
  static final String STARTED_BY_HAND = "stop is ended by a plain start";

  private static final int MAX_TURNS = 500_000;
  private static final int CALM_AFTER_TURNS = 12_000;

  /** A turn that blocks or spins never reaches {@link #MAX_TURNS}. */
  private static final int MAX_MINUTES = 5;

  static {
    // Every injected fault is logged, with its stack.
    System.setProperty(
        "org.slf4j.simpleLogger.log.dev.strobe", System.getProperty("strobe.simulatorLog", "off"));
  }

  private final Environment environment;
  private final Job job;
  private final Aim aim;
  private final Path scratch;
  private final List<SimulatedProcess> processes = new ArrayList<>();
  private final Set<Runnable> onTheStack = Collections.newSetFromMap(new IdentityHashMap<>());
  private final List<SimulatedProcess> alive = new ArrayList<>();

  /** The settings of every process, or null if each has its own. */
  private final JobSettings commandLine;

  private int plannedFaultsLeft;
  private int standbyFaultsLeft;
  private int rescalesLeft;
  private int stalledReadsLeft;
  private boolean hasFinished;
  private long turn;
  private boolean abandoned;

  private Simulator(Environment environment, long seed, Bug bug, Path scratch) {
    Random random = environment.random;
    Plans.Shape picked = Plans.Shape.pick(random, bug != Bug.UNSTABLE_SHUFFLES);
    Plans.Shape shape = bug.spoilsOutput() ? picked.withoutPoison() : picked;
    this.environment = environment;
    boolean onDisk = random.nextInt(6) == 0;
    // Each of their replicas opens databases, which takes most of a run's time.
    int standbys = random.nextInt(onDisk ? 2 : 4);
    this.job =
        new Job(
            shape,
            Plans.of(shape),
            onDisk,
            random.nextInt(5) == 0,
            bug.spoilsOutput() ? 0 : standbys,
            bug,
            ImportedOutput.pick(seed, shape));
    this.scratch = scratch;
    this.plannedFaultsLeft = random.nextInt(3, 9);
    this.standbyFaultsLeft = random.nextInt(4);
    this.rescalesLeft = bug.spoilsOutput() ? 0 : random.nextInt(4);
    this.aim = Aim.of(seed, job);
    this.stalledReadsLeft = job.standbys() == 1 && seed % 2 == 0 ? 3 : 0;
    this.commandLine = random.nextInt(3) == 0 ? anySettings() : null;
  }

  /** On a thread of its own, so that nothing which the engine keeps per thread carries over. */
  static Report run(long seed, Bug bug, Path scratch) throws InterruptedException {
    FutureTask<Report> run =
        new FutureTask<>(
            () -> {
              Environment environment = new Environment(seed);
              Environment.CURRENT.set(environment);
              return new Simulator(environment, seed, bug, scratch.resolve("seed-" + seed))
                  .play(seed);
            });
    Thread thread = new Thread(null, run, "seed-" + seed, 64 << 20);
    thread.setDaemon(true);
    thread.start();
    Throwable cause;
    try {
      return run.get(MAX_MINUTES, TimeUnit.MINUTES);
    } catch (ExecutionException e) {
      cause = e.getCause();
    } catch (TimeoutException e) {
      cause = new AssertionError("After " + MAX_MINUTES + " minutes, the run is here");
      cause.setStackTrace(thread.getStackTrace());
    }
    throw new AssertionError(
        "Seed " + seed + " failed. Replay it with -Dstrobe.seed=" + seed, cause);
  }

  private Report play(long seed) {
    try {
      // Old owners get to run on after the job has finished, until they find out.
      while (!abandoned && (!hasFinished || !alive.isEmpty() || environment.failure() != null)) {
        takeTurn();
      }
    } finally {
      processes.forEach(SimulatedProcess::close);
    }
    List<Item> input =
        new ArrayList<>(
            environment.roles.isDrained()
                ? environment.input.upToDrain(new HashSet<>(environment.output()))
                : environment.input.all());
    input.addAll(job.imported());
    Checker.Verdict verdict = abandoned ? new Checker.Verdict(List.of(), List.of()) : check(input);
    ScratchFolder.delete(scratch);
    return new Report(seed, job.shape(), verdict, environment.faults, environment.trace());
  }

  private Checker.Verdict check(List<Item> input) {
    List<String> delivered = new ArrayList<>(environment.output());
    List<String> expected = Checker.expected(input, job.shape().segments());
    if (job.shape().poisoned()) {
      new LetterDesk(environment, scratch.resolve("desk"))
          .list()
          .values()
          .forEach(call -> delivered.add(LetterChecker.letter(call)));
      expected.addAll(LetterChecker.expected(environment, input, delivered));
    }
    return Checker.compare(expected, delivered);
  }

  /** Ends a run that a planted bug has ruined. It gets no verdict. */
  void abandon() {
    abandoned = true;
  }

  long turn() {
    return turn;
  }

  /**
   * Late in a run, storage answers at once and leases are renewed on time. Otherwise standbys could
   * go on replacing an owner that only lacks turns.
   */
  boolean isCalm() {
    return turn > CALM_AFTER_TURNS;
  }

  /** Faults run out, so that every job can finish. */
  PlannedFault nextPlannedFault() {
    Random random = environment.random;
    if (plannedFaultsLeft-- <= 0) {
      return PlannedFault.NONE;
    }
    return isAiming() && random.nextInt(3) > 0
        ? aim.attempt(random)
        : PlannedFault.pick(random, job);
  }

  /** For an owner that has just been told to end. */
  PlannedFault faultWhileLeaving(PlannedFault.Kind how) {
    if (isAiming() && aim.request() == how) {
      return aim.fault();
    }
    return environment.random.nextInt(how == PlannedFault.Kind.HAND_OVER ? 3 : 2) == 0
        ? PlannedFault.whileLeaving(how, environment.random)
        : PlannedFault.NONE;
  }

  private boolean isAiming() {
    return !job.bug().spoilsOutput() && !aim.isReached(environment);
  }

  /** Holds up a replica's read, in the hope that the owner purges the file meanwhile. */
  void mayStallRead(String path) {
    // An owner that waits further down the stack would purge nothing.
    if (stalledReadsLeft > 0 && onTheStack.size() == 1 && !owners().isEmpty()) {
      stalledReadsLeft--;
      for (int i = 0; i < 3000 && !owners().isEmpty(); i++) {
        if (!environment.disk.files.containsKey(path)) {
          stalledReadsLeft = 0;
          return;
        }
        takeTurn();
      }
    }
  }

  boolean takesRescale() {
    return rescalesLeft-- > 0;
  }

  boolean hasOneCommandLine() {
    return commandLine != null;
  }

  /** The processes that believe that they own the job. */
  List<SimulatedProcess> owners() {
    return alive.stream().filter(SimulatedProcess::isOwner).toList();
  }

  /** Whether another process runs that takes the job from anyone, even after its end. */
  boolean hasPlainRival(SimulatedProcess process) {
    return alive.stream().anyMatch(other -> other != process && !other.standsBy);
  }

  boolean isAnyAlive(Predicate<SimulatedProcess> test) {
    return alive.stream().anyMatch(test);
  }

  void noteTakeover() {
    if (!owners().isEmpty()) {
      environment.happened(WRONG_GUESS);
    } else if (!environment.disk.list("commits").isEmpty()) {
      environment.happened(TAKEOVER);
    }
  }

  void startProcess(boolean standsBy) {
    SimulatedProcess process =
        new SimulatedProcess(
            this,
            environment,
            job,
            commandLine == null ? anySettings() : commandLine,
            standsBy,
            scratch.resolve("process-" + processes.size()));
    if (standsBy && standbyFaultsLeft > 0 && environment.random.nextBoolean()) {
      standbyFaultsLeft--;
      process.plan(PlannedFault.whileWaiting(environment.random));
    }
    processes.add(process);
    alive.add(process);
  }

  private JobSettings anySettings() {
    Random random = environment.random;
    return new JobSettings(
        random.nextBoolean(),
        random.nextBoolean() ? null : Long.valueOf(random.nextInt(50, 400)),
        /* availableNow= */ false,
        random.nextInt(1, 4),
        job.onDisk() ? 1 << 10 : 1 << 30,
        new JobSettings.Recovery(0, random.nextInt(3), random.nextBoolean()));
  }

  void takeTurns(int count) {
    for (int i = 0; i < count; i++) {
      takeTurn();
    }
  }

  private void takeTurn() {
    if (++turn > MAX_TURNS) {
      environment.fail(new AssertionError("The job has not ended after " + MAX_TURNS + " turns"));
    }
    if (environment.failure() != null) {
      throw new AssertionError(job.shape() + " after " + environment.faults, environment.failure());
    }
    replaceProcesses();
    int choice = environment.random.nextInt(400);
    if (choice == 0) {
      environment.disk.landADelayedWrite();
    } else if (choice == 1) {
      endAnyStop();
    } else if (choice < 41 || !runSomeActor()) {
      // Nothing can be committed while the disk is full, so most of that time is skipped.
      boolean skips = environment.disk.fullUntil - environment.millis() > 10_000;
      environment.advance(environment.random.nextInt(skips ? 2_000 : 60));
    }
  }

  /** Where there are standbys, nothing else comes to a job's rescue. */
  private void replaceProcesses() {
    for (int i = alive.size() - 1; i >= 0; i--) {
      if (alive.get(i).status != SimulatedProcess.Status.RUNNING) {
        hasFinished |= alive.remove(i).status == SimulatedProcess.Status.FINISHED;
      }
    }
    if (hasFinished || alive.size() > job.standbys()) {
      return;
    }
    if (job.standbys() == 0 || (processes.isEmpty() && environment.random.nextInt(3) == 0)) {
      startProcess(/* standsBy= */ false);
    } else if (environment.random.nextInt(30) == 0) {
      startProcess(/* standsBy= */ true);
    }
  }

  /** Does what {@code strobe resume} does, or starts the job without {@code --standby}. */
  private void endAnyStop() {
    if (job.standbys() == 0
        || environment.disk.list("claims").stream().noneMatch(name -> name.endsWith(".stop"))) {
      return;
    }
    try (WatchedCheckpoint checkpoint =
        new WatchedCheckpoint(environment.disk.storage(), Disk.QUIET, null, null)) {
      if (!hasFinished
          && environment.random.nextBoolean()
          && Stops.isStopped(checkpoint.reader())) {
        environment.happened(STARTED_BY_HAND);
        startProcess(/* standsBy= */ false);
      } else if (Stops.lift(checkpoint.reader())) {
        environment.happened(RESUMED);
        environment.roles.resumed();
      }
    }
  }

  /** Returns false if every actor is asleep, or further down the stack. */
  private boolean runSomeActor() {
    int first = alive.isEmpty() ? 0 : environment.random.nextInt(alive.size());
    for (int i = 0; i < alive.size(); i++) {
      SimulatedProcess process = alive.get((first + i) % alive.size());
      List<Runnable> actors = process.actors();
      actors.removeIf(onTheStack::contains);
      if (!actors.isEmpty()) {
        run(process, actors.get(environment.random.nextInt(actors.size())));
        return true;
      }
    }
    return false;
  }

  private void run(SimulatedProcess process, Runnable actor) {
    SimulatedProcess waiting = environment.running;
    environment.running = process;
    onTheStack.add(actor);
    try {
      process.run(actor);
    } catch (RuntimeException | Error e) {
      // An actor further down the stack might take it for a failure of its own.
      environment.fail(e);
    } finally {
      onTheStack.remove(actor);
      environment.running = waiting;
    }
  }
}

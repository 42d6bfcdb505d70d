package dev.strobe.validation.simulation;

import dev.strobe.execution.plan.Plan;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;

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
    SHARD_ENDS_BEFORE_COMMIT
  }

  /** A job that is on disk has so little memory that it uses RocksDB and spill files. */
  record Job(Plans.Shape shape, Plan plan, boolean onDisk, Bug bug, List<Item> imported) {
    Job withPlan(Plan other) {
      return new Job(shape, other, onDisk, bug, imported);
    }
  }

  record Report(
      long seed, Plans.Shape shape, Checker.Verdict verdict, Set<String> faults, long trace) {}

  private static final int MAX_TURNS = 500_000;

  static {
    // Every injected fault is logged, with its stack.
    System.setProperty(
        "org.slf4j.simpleLogger.log.dev.strobe", System.getProperty("strobe.simulatorLog", "off"));
  }

  private final Environment environment;
  private final Job job;
  private final Path scratch;
  private final List<SimulatedProcess> processes = new ArrayList<>();
  private final Set<Runnable> onTheStack = Collections.newSetFromMap(new IdentityHashMap<>());
  private int plannedFaultsLeft;
  private long turn;
  private boolean abandoned;

  private Simulator(Environment environment, long seed, Bug bug, Path scratch) {
    Random random = environment.random;
    Plans.Shape picked = Plans.Shape.pick(random, bug != Bug.UNSTABLE_SHUFFLES);
    Plans.Shape shape = bug == Bug.NONE ? picked : picked.withoutPoison();
    this.environment = environment;
    this.job =
        new Job(
            shape, Plans.of(shape), random.nextInt(6) == 0, bug, ImportedOutput.pick(seed, shape));
    this.scratch = scratch;
    this.plannedFaultsLeft = random.nextInt(3, 9);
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
    new Thread(null, run, "seed-" + seed, 64 << 20).start();
    try {
      return run.get();
    } catch (ExecutionException e) {
      throw new AssertionError(
          "Seed " + seed + " failed. Replay it with -Dstrobe.seed=" + seed, e.getCause());
    }
  }

  private Report play(long seed) {
    try {
      // Old owners get to run on after the job has finished, until they find out.
      while (!abandoned
          && (!any(SimulatedProcess.Status.FINISHED) || any(SimulatedProcess.Status.RUNNING))) {
        takeTurn();
      }
    } finally {
      processes.forEach(SimulatedProcess::close);
    }
    List<Item> input = new ArrayList<>(environment.input.all());
    input.addAll(job.imported());
    Checker.Verdict verdict = abandoned ? new Checker.Verdict(List.of(), List.of()) : check(input);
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

  void startProcess() {
    PlannedFault plannedFault =
        plannedFaultsLeft-- > 0 ? PlannedFault.pick(environment.random, job) : PlannedFault.NONE;
    processes.add(
        new SimulatedProcess(
            this, environment, job, plannedFault, scratch.resolve("process-" + processes.size())));
  }

  void takeTurns(int count) {
    for (int i = 0; i < count; i++) {
      takeTurn();
    }
  }

  private void takeTurn() {
    if (++turn > MAX_TURNS) {
      throw new AssertionError("The job of " + job.shape() + " does not end");
    }
    if (!any(SimulatedProcess.Status.RUNNING) && !any(SimulatedProcess.Status.FINISHED)) {
      startProcess();
    }
    int choice = environment.random.nextInt(400);
    if (choice == 0) {
      environment.disk.landADelayedWrite();
    } else if (choice < 40) {
      environment.advance(environment.random.nextInt(60));
    } else {
      runSomeActor();
    }
  }

  private void runSomeActor() {
    List<SimulatedProcess> alive =
        processes.stream().filter(each -> each.status == SimulatedProcess.Status.RUNNING).toList();
    if (alive.isEmpty()) {
      return;
    }
    SimulatedProcess process = alive.get(environment.random.nextInt(alive.size()));
    List<Runnable> actors = process.actors();
    actors.removeIf(onTheStack::contains);
    if (actors.isEmpty()) {
      return;
    }
    Runnable actor = actors.get(environment.random.nextInt(actors.size()));
    SimulatedProcess waiting = environment.running;
    environment.running = process;
    onTheStack.add(actor);
    try {
      process.run(actor);
    } finally {
      onTheStack.remove(actor);
      environment.running = waiting;
    }
  }

  private boolean any(SimulatedProcess.Status status) {
    for (SimulatedProcess process : processes) {
      if (process.status == status) {
        return true;
      }
    }
    return false;
  }
}

package dev.strobe.validation.simulation;

import dev.strobe.execution.epoch.Coordinator;
import dev.strobe.execution.epoch.JobStats;
import dev.strobe.execution.job.JobSettings;
import dev.strobe.execution.local.LocalExecutionGraph;
import dev.strobe.execution.operator.CommitNotice;
import dev.strobe.execution.operator.JobResources;
import dev.strobe.execution.plan.Plan;
import dev.strobe.execution.task.Task;
import dev.strobe.execution.task.TaskCommand;
import dev.strobe.execution.task.TaskId;
import dev.strobe.execution.task.TaskLauncher;
import dev.strobe.state.Checkpoint;
import dev.strobe.state.Stores;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The real coordinator and tasks of one attempt, taking turns where threads would run them. */
final class SimulatedAttempt implements TaskLauncher {
  private final class Running implements TaskLauncher.Launched, Runnable {
    private final Task task;
    private final Runnable afterClosing;
    private boolean cancelled;
    private long stalledUntil;

    Running(Task task, Runnable afterClosing) {
      this.task = task;
      this.afterClosing = afterClosing;
    }

    @Override
    public void cancel() {
      cancelled = true;
    }

    @Override
    public void run() {
      if (speculates && environment.injects("task straggles", 400)) {
        stalledUntil = environment.millis() + 3_000;
      }
      if (environment.millis() < stalledUntil) {
        return;
      }
      if (worksAfterAStop) {
        forgetTheStop(task);
      }
      try {
        if (!cancelled && task.step() != Task.Outcome.DONE) {
          return;
        }
      } catch (Exception e) {
        task.fail(e);
      }
      tasks.remove(this);
      close(task);
      afterClosing.run();
    }
  }

  final LocalExecutionGraph graph;
  private final Environment environment;
  private final FaultyStorage storage;
  private final boolean pacesItself;
  private final boolean speculates;
  private final Stores stores;
  private final List<Running> tasks = new ArrayList<>();
  private final Set<TaskId> launched = new HashSet<>();
  private final List<Runnable> blockingCalls = new ArrayList<>();
  private final boolean isChecked;
  private final boolean worksAfterAStop;
  private final BitSet read = new BitSet();
  private boolean hasRepeatedATask;
  private boolean hasCalledSinceCommit;
  private boolean hasStopped;
  private boolean isCancelled;
  private Runnable commit;
  private long lastCommitAt;
  private int earlyCommitsInARow;

  SimulatedAttempt(
      Environment environment,
      SimulatedProcess process,
      Simulator.Job job,
      JobSettings settings,
      Checkpoint checkpoint,
      Stores stores,
      JobResources resources) {
    this.environment = environment;
    this.storage = process.storage;
    this.isChecked = !job.bug().spoilsOutput();
    this.worksAfterAStop = job.bug() == Simulator.Bug.WORK_AFTER_A_STOP;
    this.pacesItself = settings.epochMillis() == null;
    this.speculates = settings.recovery().speculation() && !settings.realTime();
    this.stores = stores;
    this.graph =
        new LocalExecutionGraph(
            job.plan(),
            settings,
            job.bug() == Simulator.Bug.FINALIZE_BEFORE_COMMIT
                ? announcingEarly(checkpoint, job.plan())
                : checkpoint,
            stores,
            resources,
            process.newScratchPath(),
            new LocalExecutionGraph.Context(
                new Coordinator.Environment(
                    process.clock, this::startCommit, () -> {}, new JobStats(process.clock)),
                this,
                this::startBlockingCall));
  }

  @Override
  public Launched launch(Task task, Runnable afterClosing) {
    TaskId id = task.spec().id();
    if (!launched.add(id)) {
      hasRepeatedATask = true;
      boolean raced =
          tasks.stream()
              .filter(other -> other.task.spec().id().equals(id))
              .anyMatch(other -> environment.millis() < other.stalledUntil);
      environment.happened(raced ? "task is raced" : "task is retried alone");
    }
    Running running = new Running(task, afterClosing);
    tasks.add(running);
    return running;
  }

  void reads(int record) {
    callsUserCode();
    read.set(record);
    if (isChecked) {
      environment.roles.reads(storage.claim(), record);
    }
  }

  void callsUserCode() {
    hasCalledSinceCommit = true;
    environment.require(
        !isChecked || !hasStopped, "User code runs after the last commit of a stop");
  }

  /** The last commit of a stop is durable, and must cover all that the attempt has done. */
  void stoppedCleanly() {
    hasStopped = true;
    environment.require(
        !isChecked || !hasCalledSinceCommit, "User code runs during the last commit of a stop");
    // A task's other copy may have read further than the one that counts.
    if (!hasRepeatedATask) {
      environment.roles.stoppedCleanly(storage.claim(), read);
    }
  }

  void cancel() {
    isCancelled = true;
    graph.cancel();
  }

  boolean isCancelled() {
    return isCancelled;
  }

  private void startCommit(Runnable work) {
    hasCalledSinceCommit = false;
    earlyCommitsInARow = environment.millis() - lastCommitAt < 500 ? earlyCommitsInARow + 1 : 0;
    lastCommitAt = environment.millis();
    // A restore or the job's end explains a few.
    if (pacesItself && earlyCommitsInARow > 5) {
      environment.happened("commits come on demand");
    }
    commit =
        () -> {
          int writes = storage.writes();
          work.run();
          commit = null;
          if (storage.writes() == writes) {
            environment.happened("idle commit is skipped");
          }
        };
  }

  private void startBlockingCall(Runnable work) {
    blockingCalls.add(
        new Runnable() {
          @Override
          public void run() {
            blockingCalls.remove(this);
            work.run();
          }
        });
  }

  /** Closing waits for blocking calls in real time, so those calls run first. */
  private void close(Task task) {
    while (!blockingCalls.isEmpty()) {
      blockingCalls.get(0).run();
    }
    task.close();
    // It has interrupted this very thread if a delivery is paused further down the stack.
    Thread.interrupted();
  }

  void addActorsTo(List<Runnable> actors) {
    actors.addAll(tasks);
    actors.addAll(blockingCalls);
    if (commit != null) {
      actors.add(commit);
    }
  }

  boolean isQuiet() {
    return tasks.isEmpty() && commit == null;
  }

  void close() {
    tasks.forEach(running -> close(running.task));
    graph.coordinator().close();
    graph.close();
    stores.close();
  }

  /** A planted bug: a task goes on after the barrier that stops the job. */
  private static void forgetTheStop(Task task) {
    try {
      Field halted = Task.class.getDeclaredField("halted");
      halted.setAccessible(true);
      halted.set(task, false);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("Task has changed", e);
    }
  }

  /** A planted bug: tasks hear of each commit before it is written. */
  private Checkpoint announcingEarly(Checkpoint real, Plan plan) {
    InvocationHandler handler =
        (proxy, method, arguments) -> {
          // A start may commit restored state again, before there is any task to tell.
          boolean announces = method.getName().equals("commit") && graph != null;
          for (int stage = 0; announces && stage < plan.stages().size(); stage++) {
            graph
                .tasks()
                .send(
                    stage,
                    new TaskCommand.Committed(new CommitNotice((Long) arguments[0], Map.of())));
          }
          try {
            return method.invoke(real, arguments);
          } catch (InvocationTargetException e) {
            throw e.getCause();
          }
        };
    return (Checkpoint)
        Proxy.newProxyInstance(
            getClass().getClassLoader(), new Class<?>[] {Checkpoint.class}, handler);
  }
}

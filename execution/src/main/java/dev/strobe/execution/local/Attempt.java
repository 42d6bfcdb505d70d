package dev.strobe.execution.local;

import static dev.strobe.execution.operator.Time.NEVER;

import dev.strobe.execution.epoch.Coordinator;
import dev.strobe.execution.epoch.MicroBatchScheduler;
import dev.strobe.execution.epoch.RealTimeScheduler;
import dev.strobe.execution.epoch.StartingPoint;
import dev.strobe.execution.epoch.Tasks;
import dev.strobe.execution.exchange.Doorbell;
import dev.strobe.execution.exchange.LocalExchange;
import dev.strobe.execution.exchange.Wiring;
import dev.strobe.execution.operator.Clock;
import dev.strobe.execution.operator.MemoryPool;
import dev.strobe.execution.operator.Services;
import dev.strobe.execution.plan.Plan;
import dev.strobe.execution.task.Command;
import dev.strobe.execution.task.TaskEnvironment;
import dev.strobe.execution.task.TaskSpec;
import dev.strobe.state.Checkpoint;
import dev.strobe.state.Stores;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One run of a job's tasks, from a commit until they finish, fail or are cancelled. */
final class Attempt implements Tasks {
  private static final Logger LOG = LoggerFactory.getLogger(Attempt.class);

  /** How long user code gets to notice an interrupt before it is left behind. */
  private static final long STOP_PATIENCE_MILLIS = 10_000;

  private final Clock clock = Clock.SYSTEM;
  private final ExecutorService committer =
      Executors.newSingleThreadExecutor(daemons("strobe-commit"));
  private final ExecutorService lentThreads = Executors.newCachedThreadPool(daemons("strobe-lent"));
  private final List<List<TaskThread>> threads = new ArrayList<>();
  private final List<Integer> taskCounts;
  private final Doorbell doorbell = new Doorbell();
  private final Stores stores;
  private final LocalExchange exchange;
  private final Coordinator coordinator;
  private volatile boolean cancelled;

  Attempt(Plan plan, JobSettings settings, Checkpoint checkpoint, Services services, Path scratch) {
    StartingPoint start =
        StartingPoint.of(plan, checkpoint.latest().orElse(null), settings.parallelism(), services);
    boolean atOnce = settings.runsStagesAtOnce(plan);
    this.taskCounts = start.taskCounts();
    this.stores = new Stores(checkpoint, scratch.resolve("stores"), settings.storeBytes());
    this.exchange =
        new LocalExchange(
            plan,
            taskCounts,
            atOnce ? LocalExchange.Kind.STREAMED : LocalExchange.Kind.STORED,
            settings.exchangeBytes(),
            scratch);
    this.coordinator =
        new Coordinator(
            plan,
            start,
            this,
            atOnce ? new RealTimeScheduler(plan, this) : new MicroBatchScheduler(plan, this),
            settings.pacing(plan),
            new Coordinator.Environment(clock, checkpoint, committer, doorbell::ring));
    TaskEnvironment environment =
        new TaskEnvironment(
            clock,
            stores,
            checkpoint.isDurable(),
            new MemoryPool(settings.operatorBytes()),
            lentThreads,
            services,
            coordinator::post);
    taskCounts.forEach(unused -> threads.add(new ArrayList<>()));
    for (TaskSpec spec : start.tasks()) {
      Wiring wiring = exchange.wiringOf(spec.id().stage(), spec.id().partition());
      threads.get(spec.id().stage()).add(new TaskThread(spec, environment, wiring));
    }
  }

  /** Coordinates on the calling thread until the attempt is over and its resources are released. */
  JobOutcome run() throws InterruptedException {
    doorbell.installFor(Thread.currentThread());
    try {
      coordinate();
      // The tasks still have the last commit's callbacks to run, and those may fail too.
      while (coordinator.isDone() && !cancelled && !joinTasks(100).isEmpty()) {
        LOG.debug("Waiting for tasks to finalize and tear down");
      }
      long unused = coordinator.step();
      Throwable failure = coordinator.failure();
      if (failure != null) {
        return new JobOutcome.Failed(failure);
      }
      return coordinator.isDone() ? new JobOutcome.Finished() : new JobOutcome.Cancelled();
    } finally {
      stop();
    }
  }

  private void coordinate() {
    while (!cancelled) {
      long wakeUpAt = coordinator.step();
      if (coordinator.isDone() || coordinator.failure() != null) {
        return;
      }
      long millis = wakeUpAt == NEVER ? Integer.MAX_VALUE : wakeUpAt - clock.ticks();
      if (millis > 0 && !coordinator.hasMail()) {
        doorbell.await(TimeUnit.MILLISECONDS.toNanos(millis));
      }
    }
  }

  void cancel() {
    cancelled = true;
    doorbell.ring();
  }

  void drain() {
    coordinator.drain();
  }

  @Override
  public int countIn(int stage) {
    return taskCounts.get(stage);
  }

  @Override
  public void send(int stage, Command command) {
    if (!cancelled) {
      threads.get(stage).forEach(thread -> thread.post(command));
    }
  }

  private void stop() throws InterruptedException {
    threads.forEach(stage -> stage.forEach(TaskThread::cancel));
    committer.shutdownNow();
    List<String> stuck = joinTasks(STOP_PATIENCE_MILLIS);
    lentThreads.shutdownNow();
    if (!lentThreads.awaitTermination(STOP_PATIENCE_MILLIS, TimeUnit.MILLISECONDS)) {
      LOG.warn("A splittable DoFn ignores interrupts, and its thread was left running");
    }
    boolean committerEnded =
        committer.awaitTermination(STOP_PATIENCE_MILLIS, TimeUnit.MILLISECONDS);
    exchange.close();
    if (stuck.isEmpty() && committerEnded) {
      stores.close();
    } else {
      // Freeing RocksDB under a thread that may still use it would crash the JVM.
      LOG.warn("Threads that ignore interrupts were left running, with their memory: {}", stuck);
    }
  }

  /** Returns the names of the threads that did not end in time. */
  private List<String> joinTasks(long millis) throws InterruptedException {
    long deadline = clock.ticks() + millis;
    List<String> alive = new ArrayList<>();
    for (List<TaskThread> stage : threads) {
      for (TaskThread thread : stage) {
        if (!thread.join(deadline - clock.ticks())) {
          alive.add(thread.name());
        }
      }
    }
    return alive;
  }

  private static ThreadFactory daemons(String name) {
    return work -> {
      Thread thread = new Thread(work, name);
      thread.setDaemon(true);
      return thread;
    };
  }
}

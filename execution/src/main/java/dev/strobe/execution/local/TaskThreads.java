package dev.strobe.execution.local;

import dev.strobe.execution.job.DaemonThreads;
import dev.strobe.execution.operator.Clock;
import dev.strobe.execution.task.Task;
import dev.strobe.execution.task.TaskLauncher;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs each task on a thread of its own, and shuts those threads down. */
public final class TaskThreads implements TaskLauncher {
  private static final Logger LOG = LoggerFactory.getLogger(TaskThreads.class);

  /** How long user code gets to notice an interrupt before it is left behind. */
  private static final long NOTICE_MILLIS = 2_000;

  private static final long POLL_MILLIS = 20;

  private final Clock clock;
  private final Queue<TaskThread> threads = new ConcurrentLinkedQueue<>();
  private final TaskSampler sampler = new TaskSampler(threads);

  private final ExecutorService blockingPool =
      Executors.newCachedThreadPool(new DaemonThreads("strobe-blocking"));

  public TaskThreads(Clock clock) {
    this.clock = clock;
  }

  /** Threads for work that may block for long. */
  public ExecutorService blockingPool() {
    return blockingPool;
  }

  @Override
  public Launched launch(Task task, Runnable afterClosing) {
    TaskThread thread = new TaskThread(task, clock, afterClosing);
    thread.start();
    threads.removeIf(other -> !other.isAlive());
    threads.add(thread);
    if (task.inspector().isEnabled()) {
      sampler.ensureStarted();
    }
    return thread;
  }

  /** Waits a moment for the tasks that were not cancelled, and says whether all have ended. */
  boolean haveFinished() throws InterruptedException {
    for (TaskThread thread : threads) {
      if (!thread.isCancelled() && !thread.join(POLL_MILLIS)) {
        return false;
      }
    }
    return true;
  }

  /** Waits for the tasks, which must have been cancelled, and ends any blocking work. */
  public void shutDown() throws InterruptedException {
    sampler.stop();
    List<String> stuck = awaitCancelled();
    if (!stuck.isEmpty()) {
      LOG.warn("Threads that ignore interrupts were left running: {}", stuck);
    }
    blockingPool.shutdownNow();
    if (!blockingPool.awaitTermination(1, TimeUnit.SECONDS)) {
      LOG.warn("A splittable DoFn or a sink ignores interrupts, and its thread was left running");
    }
  }

  /** Waits for the cancelled threads, and describes those that do not end. */
  private List<String> awaitCancelled() throws InterruptedException {
    long giveUpAt = clock.ticks() + NOTICE_MILLIS;
    while (true) {
      List<TaskThread> alive = threads.stream().filter(TaskThread::isAlive).toList();
      // Read before the cancel, so that a pause of the JVM cannot skip a teardown's interrupt.
      long now = clock.ticks();
      if (alive.stream().anyMatch(TaskThread::isClosing)) {
        giveUpAt = now + NOTICE_MILLIS;
      }
      // Cancel repeatedly, since user code may swallow one interrupt and block again.
      alive.forEach(TaskThread::cancel);
      if (alive.isEmpty() || now >= giveUpAt) {
        return alive.stream().map(TaskThread::describe).toList();
      }
      boolean unused = alive.get(0).join(POLL_MILLIS);
    }
  }
}

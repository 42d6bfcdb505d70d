package dev.strobe.execution.local;

import dev.strobe.execution.job.DaemonThreads;
import java.util.Collection;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.locks.LockSupport;

/** The thread that looks, about a hundred times a second, at what each task is doing. */
final class TaskSampler {
  // The pause varies, so that it does not fall into step with a task's own rhythm.
  private static final long SHORTEST_PAUSE_NANOS = 5_000_000;
  private static final long LONGEST_PAUSE_NANOS = 15_000_000;

  private final Collection<TaskThread> tasks;
  private final Thread thread = new DaemonThreads("strobe-sampler").newThread(this::run);
  private boolean started;
  private volatile boolean stopped;

  /** The collection may change at any time. */
  TaskSampler(Collection<TaskThread> tasks) {
    this.tasks = tasks;
  }

  synchronized void ensureStarted() {
    if (!started) {
      started = true;
      thread.start();
    }
  }

  void stop() {
    stopped = true;
    LockSupport.unpark(thread);
  }

  private void run() {
    long last = System.nanoTime();
    for (long round = 0; !stopped; round++) {
      LockSupport.parkNanos(
          ThreadLocalRandom.current().nextLong(SHORTEST_PAUSE_NANOS, LONGEST_PAUSE_NANOS));
      long now = System.nanoTime();
      for (TaskThread task : tasks) {
        task.sampleTime(now - last);
      }
      last = now;
      // A stack pauses the whole JVM for a moment, so they are taken less often.
      if (round % 2 == 0) {
        tasks.forEach(TaskThread::sampleStack);
      }
    }
  }
}

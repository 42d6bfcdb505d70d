package dev.strobe.flink.write;

import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.beam.vendor.guava.v32_1_2_jre.com.google.common.base.Throwables;
import org.apache.beam.vendor.guava.v32_1_2_jre.com.google.common.util.concurrent.Uninterruptibles;

/** Runs an import's tasks on several threads. No thread outlives a call. */
final class Workers {
  private static final long TICK_MILLIS = 100;

  private final int threads;
  private final Runnable onTick;

  /** The calling thread runs {@code onTick} now and then while it waits. */
  Workers(int threads, Runnable onTick) {
    this.threads = threads;
    this.onTick = onTick;
  }

  static void stopIfInterrupted() {
    if (Thread.currentThread().isInterrupted()) {
      throw interrupted();
    }
  }

  static CancellationException interrupted() {
    return new CancellationException("The import was interrupted, and has committed nothing");
  }

  int threads() {
    return threads;
  }

  /** Returns when all tasks are done. The first failure, or an interrupt, stops the others. */
  void runAll(List<Runnable> tasks) {
    stopIfInterrupted();
    Queue<Runnable> waiting = new ConcurrentLinkedQueue<>(tasks);
    List<Throwable> failures = new CopyOnWriteArrayList<>();
    List<Thread> started = new ArrayList<>();
    try {
      while (started.size() < Math.min(threads, tasks.size())) {
        Thread thread = new Thread(() -> drain(waiting, failures), "strobe-import");
        thread.setDaemon(true);
        thread.start();
        started.add(thread);
      }
      for (Thread thread : started) {
        while (thread.isAlive() && failures.isEmpty()) {
          thread.join(TICK_MILLIS);
          onTick.run();
        }
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw interrupted();
    } finally {
      waiting.clear();
      started.forEach(Thread::interrupt);
      // Their files and native memory are freed next, so they must have ended.
      started.forEach(Uninterruptibles::joinUninterruptibly);
    }
    if (!failures.isEmpty()) {
      Throwables.throwIfUnchecked(failures.get(0));
    }
  }

  private static void drain(Queue<Runnable> waiting, List<Throwable> failures) {
    try {
      for (Runnable task = waiting.poll(); task != null; task = waiting.poll()) {
        task.run();
      }
    } catch (RuntimeException | Error e) {
      failures.add(e);
    }
  }
}

package dev.strobe.state;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;

/** The threads that make one checkpoint's calls to storage. */
final class StorageThreads {
  private static final long CLOSE_NANOS = TimeUnit.SECONDS.toNanos(1);

  private final Set<Thread> threads = ConcurrentHashMap.newKeySet();
  private final ExecutorService executor = Executors.newCachedThreadPool(this::newThread);

  ExecutorService executor() {
    return executor;
  }

  /** Waits for the threads to end, but not long for one whose call never returns. */
  void close() {
    executor.shutdownNow();
    long giveUpAt = System.nanoTime() + CLOSE_NANOS;
    try {
      for (Thread thread : threads) {
        TimeUnit.NANOSECONDS.timedJoin(thread, giveUpAt - System.nanoTime());
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private Thread newThread(Runnable work) {
    threads.removeIf(old -> old.getState() == Thread.State.TERMINATED);
    Thread thread = new Thread(work, "strobe-storage");
    thread.setDaemon(true);
    threads.add(thread);
    return thread;
  }
}

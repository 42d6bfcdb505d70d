package dev.strobe.flink.write;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Work that threads share, and to which a thread may add while it is at an item. */
final class WorkQueue<T> {
  private final Deque<T> waiting;
  private int taken;

  WorkQueue(List<T> items) {
    waiting = new ArrayDeque<>(items);
  }

  /** The next item, or null once all are {@link #done}. */
  synchronized @Nullable T take() {
    try {
      while (waiting.isEmpty() && taken > 0) {
        wait();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    Workers.stopIfInterrupted();
    taken += waiting.isEmpty() ? 0 : 1;
    return waiting.poll();
  }

  synchronized void addFirst(T item) {
    waiting.addFirst(item);
    notifyAll();
  }

  synchronized void done() {
    taken--;
    notifyAll();
  }
}

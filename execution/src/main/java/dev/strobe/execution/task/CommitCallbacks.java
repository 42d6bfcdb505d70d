package dev.strobe.execution.task;

import dev.strobe.execution.operator.CommitCallback;
import dev.strobe.execution.operator.CommitNotice;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/** Callbacks that wait for commits, in order of their epochs. Copies of a task may share them. */
final class CommitCallbacks {
  private record Waiting(long epoch, CommitCallback callback) {}

  private final Queue<Waiting> waiting = new ConcurrentLinkedQueue<>();

  void add(long epoch, List<CommitCallback> callbacks) {
    callbacks.forEach(callback -> waiting.add(new Waiting(epoch, callback)));
  }

  synchronized void run(CommitNotice notice) throws Exception {
    while (!waiting.isEmpty() && waiting.element().epoch() <= notice.epoch()) {
      waiting.remove().callback().run(notice);
    }
  }
}

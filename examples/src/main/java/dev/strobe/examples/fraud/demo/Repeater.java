package dev.strobe.examples.fraud.demo;

import java.util.concurrent.CompletableFuture;

/** Repeats a short step on a thread of its own. */
final class Repeater {
  private final String name;
  private final Runnable step;
  private CompletableFuture<Void> loop = CompletableFuture.completedFuture(null);
  private volatile boolean stopped;

  Repeater(String name, Runnable step) {
    this.name = name;
    this.step = step;
  }

  void start() {
    loop = CompletableFuture.runAsync(this::repeat, task -> new Thread(task, name).start());
  }

  /** Waits for the current step to end, and throws the failure of any step. */
  void stop() {
    if (!stopped) {
      stopped = true;
      loop.join();
    }
  }

  private void repeat() {
    while (!stopped) {
      step.run();
    }
  }
}

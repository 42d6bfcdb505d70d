package dev.strobe.validation.simulation;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;

/** A pool of threads, whose work gets turns like any other actor. */
final class Background implements Executor {
  private final boolean hasOneThread;
  private final List<Runnable> waiting = new ArrayList<>();
  private int underWay;

  Background(boolean hasOneThread) {
    this.hasOneThread = hasOneThread;
  }

  @Override
  public void execute(Runnable work) {
    waiting.add(
        new Runnable() {
          @Override
          public void run() {
            waiting.remove(this);
            underWay++;
            try {
              work.run();
            } finally {
              underWay--;
            }
          }
        });
  }

  void addActorsTo(List<Runnable> actors) {
    if (!hasOneThread) {
      actors.addAll(waiting);
    } else if (underWay == 0 && !waiting.isEmpty()) {
      actors.add(waiting.get(0));
    }
  }

  /** Whether some work has begun, and waits further down the stack. */
  boolean isBusy() {
    return underWay > 0;
  }

  boolean isDone() {
    return underWay == 0 && waiting.isEmpty();
  }
}

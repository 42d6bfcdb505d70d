package dev.strobe.execution.local;

import dev.strobe.execution.exchange.Doorbell;
import dev.strobe.execution.operator.Clock;
import dev.strobe.execution.task.Task;
import dev.strobe.execution.task.TaskLauncher;
import dev.strobe.execution.task.TaskSpec;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The thread that owns one task: it steps the task, and rests when there is nothing to do. */
final class TaskThread implements TaskLauncher.Launched {
  private static final long LONG_NAP_NANOS = 2_000_000;
  private static final long SHORT_NAP_NANOS = 200_000;
  private static final long LONGEST_SLEEP_MILLIS = 60_000;

  private final Task task;
  private final Doorbell doorbell;
  private final Clock clock;
  private final Runnable afterClosing;
  private final Thread thread;
  private volatile boolean cancelled;
  private boolean closing;

  TaskThread(Task task, Clock clock, Runnable afterClosing) {
    this.task = task;
    this.doorbell = task.doorbell();
    this.clock = clock;
    this.afterClosing = afterClosing;
    TaskSpec spec = task.spec();
    String name = "strobe-task-%s-%d".formatted(spec.stage().name(), spec.id().partition());
    this.thread = new Thread(this::run, name);
    thread.setDaemon(true);
    doorbell.installFor(thread);
  }

  void start() {
    thread.start();
  }

  @Override
  public @Nullable String whereabouts() {
    return UserFrames.describe(thread.getStackTrace());
  }

  boolean isAlive() {
    return thread.isAlive();
  }

  boolean isCancelled() {
    return cancelled;
  }

  synchronized boolean isClosing() {
    return closing;
  }

  @Override
  public synchronized void cancel() {
    cancelled = true;
    doorbell.cancel();
    if (!closing) {
      thread.interrupt();
    }
  }

  /** Says whether the thread ended in time. */
  boolean join(long millis) throws InterruptedException {
    thread.join(Math.max(1, millis));
    return !thread.isAlive();
  }

  String name() {
    return thread.getName();
  }

  private void run() {
    try {
      stepUntilDone();
    } catch (Throwable t) {
      if (!cancelled) {
        task.fail(t);
      }
    } finally {
      beginClosing();
      task.close();
      afterClosing.run();
    }
  }

  private void stepUntilDone() throws Exception {
    boolean sleepAnnounced = false;
    while (!cancelled) {
      Task.Outcome outcome = task.step();
      if (sleepAnnounced) {
        if (outcome == Task.Outcome.IDLE) {
          sleep();
        }
        doorbell.setAsleep(false);
      }
      switch (outcome) {
        case DONE -> {
          return;
        }
        case KEPT_UP -> doorbell.await(LONG_NAP_NANOS);
        case CAUGHT_UP -> doorbell.await(SHORT_NAP_NANOS);
        case IDLE, BUSY -> {}
      }
      // The step between announcing a sleep and taking it sees whatever was sent without a ring.
      sleepAnnounced = outcome == Task.Outcome.IDLE && !sleepAnnounced;
      if (sleepAnnounced) {
        doorbell.setAsleep(true);
      }
    }
  }

  private void sleep() {
    long now = clock.ticks();
    long millis = Math.min(task.wakeUpAt(), now + LONGEST_SLEEP_MILLIS) - now;
    if (millis > 0 && doorbell.isAsleep()) {
      doorbell.await(TimeUnit.MILLISECONDS.toNanos(millis));
    }
  }

  /** Teardown must not see the interrupt that was meant for the work before it. */
  private synchronized void beginClosing() {
    closing = true;
    Thread.interrupted();
  }
}

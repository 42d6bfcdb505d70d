package dev.strobe.execution.local;

import dev.strobe.execution.exchange.Doorbell;
import dev.strobe.execution.exchange.Wiring;
import dev.strobe.execution.task.Command;
import dev.strobe.execution.task.Task;
import dev.strobe.execution.task.TaskEnvironment;
import dev.strobe.execution.task.TaskEvent;
import dev.strobe.execution.task.TaskSpec;
import java.util.concurrent.TimeUnit;

/** The thread that owns one task: it steps the task, and rests when there is nothing to do. */
final class TaskThread {
  private static final long LONG_NAP_NANOS = 2_000_000;
  private static final long SHORT_NAP_NANOS = 200_000;
  private static final long LONGEST_SLEEP_MILLIS = 60_000;

  private final Task task;
  private final Doorbell doorbell;
  private final TaskEnvironment environment;
  private final Thread thread;
  private volatile boolean cancelled;
  private boolean closing;

  TaskThread(TaskSpec spec, TaskEnvironment environment, Wiring wiring) {
    this.task = new Task(spec, environment, wiring);
    this.doorbell = wiring.doorbell();
    this.environment = environment;
    String name = "strobe-task-%s-%d".formatted(spec.stage().name(), spec.id().partition());
    this.thread = new Thread(this::run, name);
    thread.setDaemon(true);
    doorbell.installFor(thread);
  }

  /** The thread starts with its first command, so that a batch job's later stages cost nothing. */
  void post(Command command) {
    task.post(command);
    if (thread.getState() == Thread.State.NEW) {
      thread.start();
    }
  }

  synchronized void cancel() {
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
        environment.coordinator().accept(new TaskEvent.Failed(t));
      }
    } finally {
      beginClosing();
      task.close();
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
    long now = environment.clock().ticks();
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

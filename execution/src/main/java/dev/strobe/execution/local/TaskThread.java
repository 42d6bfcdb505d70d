package dev.strobe.execution.local;

import static dev.strobe.execution.operator.Timestamps.NEVER;

import dev.strobe.execution.exchange.WakeupSignal;
import dev.strobe.execution.inspect.Activity;
import dev.strobe.execution.job.DaemonThreads;
import dev.strobe.execution.operator.Cancellation;
import dev.strobe.execution.operator.Clock;
import dev.strobe.execution.task.Task;
import dev.strobe.execution.task.TaskLauncher;
import dev.strobe.execution.task.TaskSpec;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The thread that owns one task. It steps the task, and sleeps when there is nothing to do. */
final class TaskThread implements TaskLauncher.Launched {
  private static final Logger LOG = LoggerFactory.getLogger(TaskThread.class);
  private static final long LONG_NAP_NANOS = 2_000_000;
  private static final long SHORT_NAP_NANOS = 200_000;
  private static final long LONGEST_SLEEP_MILLIS = 60_000;
  private static final long TEARDOWN_MILLIS = 30_000;

  private final Task task;
  private final WakeupSignal wakeupSignal;
  private final Clock clock;
  private final Runnable afterClosing;
  private final Thread thread;
  private final Cancellation cancellation = new Cancellation();
  private long closingSince = NEVER;
  private boolean reportedOverdue;

  TaskThread(Task task, Clock clock, Runnable afterClosing) {
    this.task = task;
    this.wakeupSignal = task.wakeupSignal();
    this.clock = clock;
    this.afterClosing = afterClosing;
    TaskSpec spec = task.spec();
    String name = "strobe-task-%s-%d".formatted(spec.stage().name(), spec.id().partition());
    this.thread = new DaemonThreads(name).newThread(this::run);
    wakeupSignal.installFor(thread);
  }

  void start() {
    thread.start();
  }

  @Override
  public @Nullable String codeLocation() {
    return UserFrames.describe(thread.getStackTrace());
  }

  void sampleTime(long nanos) {
    if (readerWaits()) {
      task.inspector().sampleIdleTime(nanos);
    } else {
      task.inspector().sampleTime(nanos, waits());
    }
  }

  void sampleStack() {
    if (!waits() && !readerWaits()) {
      task.inspector().sampleStack(thread::getStackTrace);
    }
  }

  /** A source's reader may block until records come, as KafkaIO's does. */
  private boolean readerWaits() {
    Thread.State state = thread.getState();
    return (state == Thread.State.WAITING || state == Thread.State.TIMED_WAITING)
        && task.spec().stage().isSource()
        && task.inspector().isInHead()
        && !waits();
  }

  private boolean waits() {
    return LockSupport.getBlocker(thread) instanceof WakeupSignal || !thread.isAlive();
  }

  boolean isAlive() {
    return thread.isAlive();
  }

  boolean isCancelled() {
    return cancellation.isCancelled();
  }

  /** Whether the task is in its teardown, and has time left before it is interrupted. */
  synchronized boolean isClosing() {
    return closingSince != NEVER && !isOverdue();
  }

  private boolean isOverdue() {
    return closingSince != NEVER && clock.ticks() - closingSince >= TEARDOWN_MILLIS;
  }

  @Override
  public synchronized void cancel() {
    cancellation.cancel();
    wakeupSignal.cancel();
    if (isOverdue() && !reportedOverdue && thread.isAlive()) {
      reportedOverdue = true;
      LOG.warn("Interrupting a teardown that has taken {} ms: {}", TEARDOWN_MILLIS, describe());
    }
    if (!isClosing()) {
      thread.interrupt();
    }
  }

  /** Says whether the thread ended in time. */
  boolean join(long millis) throws InterruptedException {
    thread.join(Math.max(1, millis));
    return !thread.isAlive();
  }

  String describe() {
    String code = codeLocation();
    return thread.getName() + (code == null ? "" : " in " + code);
  }

  private void run() {
    cancellation.installForThisThread();
    try {
      stepUntilDone();
    } catch (Throwable t) {
      if (!isCancelled()) {
        task.fail(t);
      }
    } finally {
      task.inspector().activity().set(Activity.ENGINE);
      beginClosing();
      try {
        task.close();
      } finally {
        afterClosing.run();
      }
    }
  }

  private void stepUntilDone() throws Exception {
    boolean sleepAnnounced = false;
    while (!isCancelled()) {
      Task.Outcome outcome = task.step();
      if (sleepAnnounced) {
        if (outcome == Task.Outcome.IDLE) {
          sleep();
        }
        wakeupSignal.setAsleep(false);
      }
      switch (outcome) {
        case DONE -> {
          return;
        }
        case KEPT_UP -> wakeupSignal.await(LONG_NAP_NANOS);
        case CAUGHT_UP -> wakeupSignal.await(SHORT_NAP_NANOS);
        case IDLE, BUSY -> {}
      }
      // One more step after announcing a sleep finds whatever was sent without a signal.
      sleepAnnounced = outcome == Task.Outcome.IDLE && !sleepAnnounced;
      if (sleepAnnounced) {
        wakeupSignal.setAsleep(true);
      }
    }
  }

  private void sleep() {
    long now = clock.ticks();
    long millis = Math.min(task.wakeUpAt(), now + LONGEST_SLEEP_MILLIS) - now;
    if (millis > 0 && wakeupSignal.isAsleep()) {
      wakeupSignal.await(TimeUnit.MILLISECONDS.toNanos(millis));
    }
  }

  /** Teardown must not see the interrupt that was meant for the work before it. */
  private synchronized void beginClosing() {
    closingSince = clock.ticks();
    Thread.interrupted();
  }
}

package dev.strobe.execution.task;

import dev.strobe.execution.exchange.WakeupSignal;
import dev.strobe.execution.operator.Barrier;
import dev.strobe.execution.operator.CommitCallback;
import dev.strobe.execution.operator.EpochControl;
import dev.strobe.execution.plan.TimePolicy;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;

/** Tracks a task's open epoch, with its commit requests and callbacks. */
final class TaskEpochs implements EpochControl {

  final TaskLetters letters;

  private final TaskEnvironment environment;
  private final WakeupSignal wakeupSignal;
  private final List<CommitCallback> callbacks = new ArrayList<>();
  private final AtomicBoolean workAnnounced = new AtomicBoolean();

  private long current;
  private TimePolicy time;
  private long timeAdvance;
  private long elementsReported;
  private boolean draining;
  private boolean commitExpected;
  private boolean commitRequested;
  private boolean commitDemanded;

  TaskEpochs(TaskSpec spec, TaskEnvironment environment, WakeupSignal wakeupSignal) {
    this.environment = environment;
    this.wakeupSignal = wakeupSignal;
    this.current = spec.epoch();
    this.letters = new TaskLetters(spec.policy().poison());
    this.time = spec.time();
  }

  @Override
  public long current() {
    return current;
  }

  @Override
  public boolean isDraining() {
    return draining;
  }

  @Override
  public boolean isDurable() {
    return environment.stores().areDurable();
  }

  @Override
  public void afterCommit(CommitCallback callback) {
    callbacks.add(callback);
  }

  @Override
  public void expectCommit() {
    if (!commitExpected) {
      commitExpected = true;
      environment.coordinator().accept(new TaskEvent.OutputWaits(current));
    }
  }

  @Override
  public void requestCommit() {
    if (!commitRequested) {
      commitRequested = true;
      environment.coordinator().accept(new TaskEvent.CommitWanted());
    }
  }

  @Override
  public void demandCommit() {
    if (!commitDemanded) {
      commitDemanded = true;
      environment.coordinator().accept(new TaskEvent.Overloaded(current));
    }
  }

  boolean demandsCommit() {
    return commitDemanded;
  }

  /** Clears the requests for a commit, since the epoch that is ending will be committed. */
  void demandsMet() {
    commitExpected = false;
    commitDemanded = false;
  }

  @Override
  public void announceWork() {
    if (!workAnnounced.get() && !workAnnounced.getAndSet(true)) {
      environment.coordinator().accept(new TaskEvent.WorkReady());
    }
    wakeupSignal.signalIfAsleep();
  }

  @Override
  public void advanceVirtualTime(long millis) {
    timeAdvance += millis;
  }

  TimePolicy time() {
    return time;
  }

  void reached(Barrier barrier) {
    time = time.at(barrier);
  }

  void startDraining() {
    draining = true;
  }

  /** The callbacks of the epoch that has just ended. */
  List<CommitCallback> takeCallbacks() {
    List<CommitCallback> taken = List.copyOf(callbacks);
    callbacks.clear();
    return taken;
  }

  /** Lets the next announcement through. Call it before asking operators what work they have. */
  void rearmAnnouncements() {
    workAnnounced.set(false);
  }

  /** Reports the open epoch as ended, and opens the next. */
  void end(
      TaskId task,
      List<StepReport> steps,
      boolean finished,
      boolean caughtUp,
      long elements,
      long endingNanos,
      long wakeUpInMillis) {
    TaskEvent report =
        new TaskEvent.EpochEnded(
            task,
            current,
            steps,
            finished,
            caughtUp,
            commitRequested,
            elements != elementsReported,
            endingNanos,
            wakeUpInMillis,
            timeAdvance,
            letters.endEpoch());
    current++;
    elementsReported = elements;
    timeAdvance = 0;
    commitRequested = false;
    environment.coordinator().accept(report);
  }
}

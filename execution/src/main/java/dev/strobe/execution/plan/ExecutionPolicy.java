package dev.strobe.execution.plan;

import java.io.Serializable;

/**
 * The decisions that differ between real-time, micro-batch and batch jobs. The rest of the engine
 * asks for a decision and never for the mode, so this class shows all that a mode changes.
 */
public final class ExecutionPolicy implements Serializable {
  private final Plan.Kind kind;
  private final boolean realTime;
  private final PoisonPolicy poison;

  public ExecutionPolicy(Plan plan, boolean realTime) {
    this(plan.kind(), realTime, plan.poison());
  }

  private ExecutionPolicy(Plan.Kind kind, boolean realTime, PoisonPolicy poison) {
    this.kind = kind;
    this.realTime = realTime;
    this.poison = poison;
  }

  public PoisonPolicy poison() {
    return poison;
  }

  /** The policy for a task that is retried after the failure. */
  public ExecutionPolicy after(Throwable failure) {
    return new ExecutionPolicy(kind, realTime, poison.after(failure));
  }

  /** Whether all stages run at once. If not, each runs once its input for the epoch is stored. */
  public boolean runsStagesAtOnce() {
    return realTime && kind != Plan.Kind.BATCH;
  }

  /** Whether epochs end by the clock. If not, each runs until nothing more can be done. */
  public boolean endsEpochsByClock() {
    return kind == Plan.Kind.STREAMING;
  }

  /** Whether the stage works while an epoch is open, and so needs no barrier to get its turn. */
  public boolean runsBeforeBarrier(Stage stage) {
    return endsEpochsByClock() && stage.isSource();
  }

  /** Whether nearly all work is in the first epoch, which any task can repeat from nothing. */
  public boolean hasOneLongEpoch() {
    return kind == Plan.Kind.BATCH;
  }

  /** Where processing time comes from, given the virtual time of the last commit. */
  public TimePolicy timeFrom(long virtualTime) {
    return kind == Plan.Kind.TEST_STREAM
        ? new TimePolicy.TestStreamTime(virtualTime)
        : new TimePolicy.WallClock();
  }
}

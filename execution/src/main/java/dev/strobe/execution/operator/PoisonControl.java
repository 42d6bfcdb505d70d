package dev.strobe.execution.operator;

import org.jspecify.annotations.Nullable;

/** Lets an operator name the calls that fail, and set them aside. */
public interface PoisonControl {
  /** Whether the step has failed in an earlier attempt or retry. */
  boolean startsCarefully();

  /** Notes that the step has been quiet for long, and makes ordinary calls again. */
  void endCare();

  /** Whether the job may hold dead letters. */
  boolean setsAside();

  /** Makes the call a dead letter of the open epoch. It throws if the job may hold no more. */
  void setAside(CallRecord call);

  /** Says which record the stage's source is emitting right now, if it can tell. */
  @Nullable String sourcePosition();

  /** Emits output that stems from earlier records, with {@link #sourcePosition} unknown. */
  void emitDelayed(Runnable emit);
}

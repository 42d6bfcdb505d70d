package dev.strobe.execution.job;

import dev.strobe.execution.operator.Operator;
import dev.strobe.execution.operator.Timestamps;

/** An operator that keeps its job from ending. */
class Endless implements Operator {
  @Override
  public long eventTimeHold() {
    return Timestamps.START_OF_TIME;
  }
}

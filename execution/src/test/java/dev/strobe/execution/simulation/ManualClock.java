package dev.strobe.execution.simulation;

import dev.strobe.execution.operator.Clock;

/** Moves only when a test moves it. */
final class ManualClock implements Clock {
  private long millis;

  void advance(long by) {
    millis += by;
  }

  @Override
  public long millis() {
    return millis;
  }

  @Override
  public long nanos() {
    return millis * 1_000_000;
  }
}

package dev.strobe.operators.harness;

import static dev.strobe.execution.operator.Timestamps.END_OF_TIME;
import static dev.strobe.execution.operator.Timestamps.NEVER;
import static dev.strobe.execution.operator.Timestamps.START_OF_TIME;

import dev.strobe.execution.operator.Clock;
import dev.strobe.execution.operator.OperatorTime;

/** A clock and watermarks that move only when a test moves them. */
public final class ManualTime implements OperatorTime, Clock {
  long now = 1_000;
  long inputWatermark = START_OF_TIME;
  long outputWatermark = START_OF_TIME;

  public void advance(long millis) {
    now += millis;
  }

  @Override
  public long inputWatermark() {
    return inputWatermark;
  }

  @Override
  public long outputWatermark() {
    return outputWatermark;
  }

  @Override
  public long broadcastWatermark(int port) {
    return END_OF_TIME;
  }

  @Override
  public long processingTime() {
    return now;
  }

  @Override
  public long synchronizedProcessingTime() {
    return now;
  }

  @Override
  public long ticksAfter(long processingTime) {
    return processingTime >= END_OF_TIME ? NEVER : Math.max(now, processingTime + 1);
  }

  @Override
  public boolean followsWallClock() {
    return true;
  }

  @Override
  public Clock clock() {
    return this;
  }

  @Override
  public long millis() {
    return now;
  }

  @Override
  public long nanos() {
    return now * 1_000_000;
  }

  @Override
  public void sleep(long millis) {
    advance(millis);
  }
}

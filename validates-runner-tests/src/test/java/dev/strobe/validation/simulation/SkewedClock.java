package dev.strobe.validation.simulation;

import dev.strobe.execution.operator.Clock;
import dev.strobe.state.CheckpointSettings;
import java.util.Random;
import java.util.function.LongConsumer;

/** One process's clocks, which agree with no other's in origin or in rate, and sometimes jump. */
final class SkewedClock implements Clock, CheckpointSettings.Sleeper {
  static final String JUMPS_AHEAD = "wall clock jumps ahead";
  static final String JUMPS_BACK = "wall clock jumps back";
  static final String LEAPS = "monotonic clock leaps";
  static final String RACES = "standby's clock races";

  private static final long MILLI = 1_000_000;

  /** Small, since a job must wait for the timers that a clock ahead of its own has set. */
  private static final int MAX_OFFSET_MILLIS = 1500;

  private static final int RACE_FACTOR = 12;

  private final Environment environment;
  private final LongConsumer sleeper;
  private final long nanosPerMilli;
  private long nanos;
  private long readAt;
  private long offsetMillis;
  private long racesUntil;
  private int upsetsLeft;

  /** The sleeper lets so many of the environment's milliseconds pass. */
  SkewedClock(Environment environment, LongConsumer sleeper) {
    Random random = environment.random;
    this.environment = environment;
    this.sleeper = sleeper;
    this.nanosPerMilli = random.nextLong(MILLI * 2 / 3, MILLI * 3 / 2);
    // Java does not promise that it is positive.
    this.nanos = random.nextLong(-1L << 50, 1L << 52);
    this.readAt = environment.millis();
    this.offsetMillis = random.nextInt(MAX_OFFSET_MILLIS);
    this.upsetsLeft = random.nextInt(3);
  }

  /** Called for each turn of the process. */
  void mayJump() {
    if (isUpset(1500)) {
      long before = offsetMillis;
      offsetMillis = environment.random.nextInt(MAX_OFFSET_MILLIS);
      environment.happened(offsetMillis < before ? JUMPS_BACK : JUMPS_AHEAD);
    }
  }

  /** Called for each of a standby's looks. */
  void mayMislead() {
    if (!isUpset(40)) {
      return;
    }
    if (environment.random.nextInt(4) == 0) {
      environment.happened(LEAPS);
      nanos = nanos() + environment.random.nextInt(60_000) * MILLI;
    } else {
      environment.happened(RACES);
      nanos = nanos();
      racesUntil = environment.millis() + 1000;
    }
  }

  private boolean isUpset(int oneIn) {
    boolean upset = upsetsLeft > 0 && environment.random.nextInt(oneIn) == 0;
    upsetsLeft -= upset ? 1 : 0;
    return upset;
  }

  @Override
  public long millis() {
    return environment.millis() + offsetMillis;
  }

  @Override
  public long nanos() {
    long now = environment.millis();
    long raced = Math.max(0, Math.min(now, racesUntil) - readAt);
    nanos += (now - readAt + raced * (RACE_FACTOR - 1)) * nanosPerMilli;
    readAt = now;
    return nanos;
  }

  @Override
  public long ticks() {
    return Clock.super.ticks();
  }

  @Override
  public void sleep(long millis) {
    sleeper.accept(millis * MILLI / nanosPerMilli + 1);
  }
}

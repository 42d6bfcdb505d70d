package dev.strobe.console.view;

import dev.strobe.execution.inspect.TaskTime;
import java.util.Arrays;
import java.util.stream.LongStream;

/** The shares of one task's time. Older seconds fade, since one second has few samples. */
final class RecentTime {
  /** What an update keeps of the earlier ones. */
  static final double KEPT = 0.8;

  /** What a task does outside its steps, in the order of {@link #partsOf}. */
  enum Other {
    COMMIT,
    ENGINE,
    BACK_PRESSURE,
    IDLE
  }

  private final int steps;
  private final double[] recent;
  private long[] last;

  RecentTime(int steps) {
    this.steps = steps;
    this.recent = new double[steps + Other.values().length];
    this.last = new long[recent.length];
  }

  void update(TaskTime time) {
    long[] now = partsOf(time);
    boolean restarted = false;
    for (int i = 0; i < now.length; i++) {
      restarted |= now[i] < last[i];
    }
    for (int i = 0; i < now.length; i++) {
      recent[i] = KEPT * recent[i] + now[i] - (restarted ? 0 : last[i]);
    }
    last = now;
  }

  private static long[] partsOf(TaskTime time) {
    return LongStream.concat(
            time.steps().stream().mapToLong(Long::longValue),
            LongStream.of(time.commit(), time.engine(), time.backPressure(), time.idle()))
        .toArray();
  }

  double ofStep(int index) {
    return recent[index] / Math.max(1, Arrays.stream(recent).sum());
  }

  @SuppressWarnings("EnumOrdinal") // The order is documented.
  double of(Other other) {
    return ofStep(steps + other.ordinal());
  }

  double busy() {
    double busy = of(Other.COMMIT) + of(Other.ENGINE);
    for (int step = 0; step < steps; step++) {
      busy += ofStep(step);
    }
    return Math.min(1, busy);
  }
}

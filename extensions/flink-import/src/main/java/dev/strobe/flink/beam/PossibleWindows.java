package dev.strobe.flink.beam;

import org.apache.beam.sdk.transforms.windowing.BoundedWindow;
import org.apache.beam.sdk.transforms.windowing.CalendarWindows;
import org.apache.beam.sdk.transforms.windowing.FixedWindows;
import org.apache.beam.sdk.transforms.windowing.IntervalWindow;
import org.apache.beam.sdk.transforms.windowing.PartitioningWindowFn;
import org.apache.beam.sdk.transforms.windowing.Sessions;
import org.apache.beam.sdk.transforms.windowing.SlidingWindows;
import org.apache.beam.sdk.transforms.windowing.WindowFn;

/** Tells whether one of Beam's WindowFns can make a window, since a savepoint has no WindowFn. */
final class PossibleWindows {
  private PossibleWindows() {}

  /** True for any window of a user's WindowFn, which may look at more than timestamps. */
  static boolean includes(WindowFn<?, ?> windowFn, BoundedWindow window) {
    if (!(window instanceof IntervalWindow interval)) {
      return true;
    }
    Class<?> type = windowFn.getClass();
    long start = interval.start().getMillis();
    long size = interval.end().getMillis() - start;
    if (type == FixedWindows.class || type.getEnclosingClass() == CalendarWindows.class) {
      return ((PartitioningWindowFn<?, ?>) windowFn).assignWindow(interval.start()).equals(window);
    } else if (type == SlidingWindows.class) {
      SlidingWindows sliding = (SlidingWindows) windowFn;
      return size == sliding.getSize().getMillis()
          && (start - sliding.getOffset().getMillis()) % sliding.getPeriod().getMillis() == 0;
    }
    return type != Sessions.class || size >= ((Sessions) windowFn).getGapDuration().getMillis();
  }
}

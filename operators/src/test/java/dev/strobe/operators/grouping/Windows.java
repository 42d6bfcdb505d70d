package dev.strobe.operators.grouping;

import java.util.Random;
import org.apache.beam.sdk.transforms.windowing.FixedWindows;
import org.apache.beam.sdk.transforms.windowing.GlobalWindows;
import org.apache.beam.sdk.transforms.windowing.Sessions;
import org.apache.beam.sdk.transforms.windowing.SlidingWindows;
import org.apache.beam.sdk.transforms.windowing.WindowFn;
import org.joda.time.Duration;

/** The kinds of window that the differential tests cover. */
enum Windows {
  GLOBAL,
  FIXED,
  SLIDING,
  SESSIONS,
  CUSTOM_MERGING;

  WindowFn<Object, ?> draw(Random random) {
    Duration size = Duration.millis(random.nextInt(4, 16));
    return switch (this) {
      case GLOBAL -> new GlobalWindows();
      case FIXED -> FixedWindows.of(size).withOffset(Duration.millis(random.nextInt(4)));
      case SLIDING -> SlidingWindows.of(size).every(Duration.millis(random.nextInt(3, 5)));
      case SESSIONS -> Sessions.withGapDuration(size);
      case CUSTOM_MERGING -> new VariableSessions();
    };
  }
}

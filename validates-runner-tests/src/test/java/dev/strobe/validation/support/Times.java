package dev.strobe.validation.support;

import org.apache.beam.sdk.transforms.windowing.FixedWindows;
import org.apache.beam.sdk.transforms.windowing.Window;
import org.joda.time.Duration;
import org.joda.time.Instant;

/** Short names for event times and windows. */
public final class Times {
  private Times() {}

  public static Instant second(long sinceEpoch) {
    return Instant.ofEpochSecond(sinceEpoch);
  }

  public static <T> Window<T> tenSecondWindows() {
    return Window.into(FixedWindows.of(Duration.standardSeconds(10)));
  }
}

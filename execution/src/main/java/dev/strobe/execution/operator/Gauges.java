package dev.strobe.execution.operator;

import java.io.Serializable;

/**
 * Measurements of an operator's progress. A value that it cannot give is {@link #UNKNOWN}.
 *
 * @param elements how many it has read or taken in since it was created
 * @param backlogBytes what its source holds that it has yet to read
 * @param fractionRead of bounded input, from 0 to 1
 * @param late how many elements it has taken in although the watermark had passed them
 * @param dropped how many it has dropped because they were too late
 * @param deliveryMillis how long a sink's present delivery has taken, or 0 if there is none
 * @param stuckMillis how long a call that runs beside the task has made no progress, or 0
 */
public record Gauges(
    long elements,
    long backlogBytes,
    double fractionRead,
    long late,
    long dropped,
    long deliveryMillis,
    long stuckMillis)
    implements Serializable {
  public static final long UNKNOWN = -1;
  public static final Gauges NONE = new Gauges(UNKNOWN, UNKNOWN, UNKNOWN);

  /** For an operator to which no element is late. */
  public Gauges(long elements, long backlogBytes, double fractionRead) {
    this(elements, backlogBytes, fractionRead, 0, 0, 0, 0);
  }

  public Gauges withDeliveryMillis(long millis) {
    return new Gauges(elements, backlogBytes, fractionRead, late, dropped, millis, stuckMillis);
  }

  public Gauges withStuckMillis(long millis) {
    return new Gauges(elements, backlogBytes, fractionRead, late, dropped, deliveryMillis, millis);
  }
}

package dev.strobe.execution.inspect;

import java.io.Serializable;
import java.util.List;

/**
 * The most frequent keys that one task has lately seen on their way into a keyed step.
 *
 * @param total the estimated number of elements. Like the counts, it fades with time.
 */
public record KeyCounts(String keyedStep, double total, List<Count> keys) implements Serializable {
  /** An encoded key, and an estimate of its elements that errs on the low side. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared, and a key must not be printed.
  public record Count(byte[] key, double elements) implements Serializable {}
}

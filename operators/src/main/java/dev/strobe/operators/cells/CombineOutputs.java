package dev.strobe.operators.cells;

import org.joda.time.Instant;
import org.jspecify.annotations.Nullable;

/** What can be known about a CombineFn's output from the output alone. */
public final class CombineOutputs {
  private CombineOutputs() {}

  /** Whether adding to the accumulator later could change this output, which was taken from it. */
  public static boolean mayShareWithAccumulator(@Nullable Object output) {
    return !(output == null
        || output instanceof Long
        || output instanceof Integer
        || output instanceof Double
        || output instanceof String
        || output instanceof Boolean
        || output instanceof Instant);
  }
}

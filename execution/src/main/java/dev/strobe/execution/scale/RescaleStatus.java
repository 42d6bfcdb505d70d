package dev.strobe.execution.scale;

import dev.strobe.execution.plan.Scale;
import org.jspecify.annotations.Nullable;

/**
 * A job's rescales in this process.
 *
 * @param last the latest that succeeded
 * @param problem why the latest failed, if it did
 */
public record RescaleStatus(
    @Nullable Progress underWay,
    long succeeded,
    long failed,
    @Nullable Rescaled last,
    @Nullable String problem) {
  public static final RescaleStatus NONE = new RescaleStatus(null, 0, 0, null, null);

  /** The parts of a rescale, in their order. */
  public enum Phase {
    /** The job runs on, while its state is copied and cut. */
    PREPARING,
    /** The old tasks commit and end. */
    STOPPING,
    /** The new tasks have yet to commit. */
    STARTING
  }

  /** A rescale that began so many milliseconds ago. */
  public record Progress(Scale to, Phase phase, long millis) {}
}

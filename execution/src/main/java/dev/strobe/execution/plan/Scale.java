package dev.strobe.execution.plan;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/** The settings that can change while a job runs. A null leaves that setting as it is. */
public record Scale(@Nullable Integer parallelism, @Nullable Boolean realTime)
    implements Serializable {
  public static final Scale NONE = new Scale(null, null);

  public Scale {
    if (parallelism != null && (parallelism < 1 || parallelism > Plan.KEY_GROUPS)) {
      throw new IllegalArgumentException(
          "A parallelism of %d is not valid. Give from 1 to %d."
              .formatted(parallelism, Plan.KEY_GROUPS));
    }
  }

  /** This scale, with what the other one sets. */
  public Scale with(Scale other) {
    return new Scale(
        other.parallelism == null ? parallelism : other.parallelism,
        other.realTime == null ? realTime : other.realTime);
  }

  /** Such as "parallelism 4 in real-time mode". */
  @Override
  public String toString() {
    if (realTime == null) {
      return parallelism == null ? "the same settings" : "parallelism " + parallelism;
    }
    String mode = realTime ? "real-time mode" : "micro-batch mode";
    return parallelism == null ? mode : "parallelism %d in %s".formatted(parallelism, mode);
  }
}

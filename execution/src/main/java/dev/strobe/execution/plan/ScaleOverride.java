package dev.strobe.execution.plan;

import java.io.Serializable;
import java.util.Objects;

/**
 * What rescales have set in place of a job's options. Each commit records it, so that it lasts.
 *
 * @param options what the command line gave, which tells a later start whether that has changed
 */
public record ScaleOverride(Scale set, Scale options) implements Serializable {
  public static final ScaleOverride NONE = new ScaleOverride(Scale.NONE, Scale.NONE);

  public boolean isEmpty() {
    return set.equals(Scale.NONE);
  }

  public ScaleOverride with(Scale change) {
    return new ScaleOverride(set.with(change), options);
  }

  /** What still holds for a start with these options: an option with another value wins. */
  public ScaleOverride under(Scale given) {
    return new ScaleOverride(
        new Scale(
            Objects.equals(given.parallelism(), options.parallelism()) ? set.parallelism() : null,
            Objects.equals(given.realTime(), options.realTime()) ? set.realTime() : null),
        given);
  }
}

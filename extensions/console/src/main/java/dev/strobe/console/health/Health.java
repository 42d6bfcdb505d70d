package dev.strobe.console.health;

import org.jspecify.annotations.Nullable;

/**
 * A verdict on a job. It needs no token, so it never quotes an exception's message or a record.
 *
 * @param summary what is wrong and where, or null if the job is healthy
 * @param transform the one to look at, if there is one
 * @param catchUpSeconds how long a backlog that shrinks will last
 */
public record Health(
    Condition condition,
    @Nullable String summary,
    @Nullable String transform,
    @Nullable Long catchUpSeconds) {
  static final Health HEALTHY = new Health(Condition.HEALTHY, null, null, null);

  /** Before there are any tasks. */
  public static final Health STARTING =
      of(Condition.STARTING, "The job is starting, and has no tasks yet.", null);

  static Health of(Condition condition, String summary, @Nullable String transform) {
    return new Health(condition, summary, transform, null);
  }
}

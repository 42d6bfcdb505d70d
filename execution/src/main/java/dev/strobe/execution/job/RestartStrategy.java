package dev.strobe.execution.job;

import static dev.strobe.execution.operator.Timestamps.NEVER;
import static java.util.Objects.requireNonNull;

import dev.strobe.connector.NonRetryableException;
import dev.strobe.execution.operator.RecurringException;
import dev.strobe.execution.operator.StepException;
import dev.strobe.execution.plan.PoisonPolicy;
import dev.strobe.state.CheckpointException;
import dev.strobe.state.OwnershipLostException;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Decides whether and how soon a job that failed returns to its last commit, and which of its steps
 * are careful then.
 */
public final class RestartStrategy {
  private static final Logger LOG = LoggerFactory.getLogger(RestartStrategy.class);

  private static final long FIRST_DELAY_MILLIS = 100;
  private static final long LONGEST_DELAY_MILLIS = 10_000;

  /**
   * An attempt that commits for this long has recovered from the previous failure. One commit
   * proves nothing, since it may come before the record that fails.
   */
  private static final long RECOVERED_MILLIS = 10_000;

  private final int limit;
  private final boolean isStreaming;
  private PoisonPolicy poison;
  private int inARow;
  private boolean hasLookedBehind;
  private @Nullable Throwable cause;

  public RestartStrategy(int limit, PoisonPolicy poison, boolean isStreaming) {
    this.limit = limit;
    this.poison = poison;
    this.isStreaming = isStreaming;
  }

  /** The policy for the next attempt. */
  public PoisonPolicy poison() {
    return poison;
  }

  /**
   * Makes the failure's suspects careful, and returns whether the job restarts at once to set
   * poison records aside. That does not count against the limit. Otherwise {@link #delayAfter}
   * decides.
   *
   * @param hasCommitted whether the attempt made any commit
   * @param committingMillis from the attempt's first commit to its last
   */
  public boolean restartsCarefully(Throwable failure, boolean hasCommitted, long committingMillis) {
    PoisonPolicy before = poison;
    poison = poison.after(failure);
    StepException failed = StepException.in(failure).orElse(null);
    if (failed == null || poison.maxDeadLetters() == 0 || isNonRetryable(failure)) {
      return false;
    }
    endSeriesIfRecovered(failure, committingMillis);
    // Without a commit, the next attempt could leave its care before the same record again.
    boolean beginsCare = !poison.equals(before) || (hasCommitted && failed.isAfterCare());
    if (!beginsCare && !looksBehind(failed, hasCommitted)) {
      return false;
    }
    hasLookedBehind = !beginsCare;
    cause = inARow == 0 ? failure : cause;
    LOG.warn("Returning to the last commit, to look for poison records", failure);
    return true;
  }

  /**
   * The records behind a call may decide it. An outage gets one such restart, as nothing passes.
   */
  private boolean looksBehind(StepException failed, boolean hasCommitted) {
    StepException.Undecided undecided = failed.undecided();
    return isStreaming
        && undecided != null
        && (!hasLookedBehind || (hasCommitted && undecided.followsProgress()));
  }

  /**
   * Returns the time to wait before the next attempt, or {@code NEVER} if the job has failed.
   *
   * @param committingMillis from the attempt's first commit to its last
   */
  public long delayAfter(Throwable failure, long committingMillis) {
    endSeriesIfRecovered(failure, committingMillis);
    boolean nonRetryable = isNonRetryable(failure);
    if (inARow == 0 || nonRetryable || namesTheCallOf(failure)) {
      cause = failure;
    }
    if (nonRetryable || inARow == limit) {
      if (inARow > 0 && !nonRetryable) {
        LOG.warn("Giving up after {} restarts in a row. The last failure:", limit, failure);
      }
      return NEVER;
    }
    long delay = Math.min(LONGEST_DELAY_MILLIS, FIRST_DELAY_MILLIS << Math.min(inARow, 16));
    LOG.warn(
        "Returning to the last commit in {} ms (restart {} of {})",
        delay,
        ++inARow,
        limit,
        failure);
    return delay;
  }

  private void endSeriesIfRecovered(Throwable failure, long committingMillis) {
    if (committingMillis >= RECOVERED_MILLIS
        && !(failure.getCause() instanceof RecurringException)) {
      inARow = 0;
      hasLookedBehind = false;
    }
  }

  /** Whether a careful run has found the call behind a failure that came without one. */
  private boolean namesTheCallOf(Throwable failure) {
    return cause instanceof StepException first
        && first.call() == null
        && failure instanceof StepException later
        && later.call() != null
        && later.suspects().equals(first.suspects());
  }

  /** The first failure of the present series, unless a later one ruled out any restart. */
  public Throwable cause() {
    return requireNonNull(cause);
  }

  static boolean isNonRetryable(Throwable failure) {
    Set<Throwable> seen = Collections.newSetFromMap(new IdentityHashMap<>());
    for (Throwable each = failure; each != null && seen.add(each); each = each.getCause()) {
      // A failed assertion should end a test's job at once.
      if (each instanceof AssertionError
          || each instanceof UnsatisfiedLinkError
          || each instanceof NonRetryableException
          || each instanceof OwnershipLostException
          || (each instanceof CheckpointException checkpoint && checkpoint.isDamage())) {
        return true;
      }
    }
    return false;
  }
}

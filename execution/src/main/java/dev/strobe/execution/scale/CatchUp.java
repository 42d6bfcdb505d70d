package dev.strobe.execution.scale;

import dev.strobe.execution.epoch.Coordinator;
import dev.strobe.state.Commit;
import java.util.Optional;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * Brings a {@link Preparation} close to a running job, in rounds: the job commits, and the copies
 * follow. A round has to move only what changed during the one before, so rounds get shorter. What
 * is left after the last has to be moved during the pause.
 */
final class CatchUp {
  private static final long SHORT_ROUND_MILLIS = 100;

  /** A round that is not at least this much shorter shows that more rounds would gain nothing. */
  private static final double WORTHWHILE_RATIO = 0.8;

  /** The first round copies everything, so the second is the first that says anything. */
  private static final int LEAST_ROUNDS_TO_COMPARE = 3;

  private static final int MOST_MISSES = 10;

  private record Followed(boolean reached, @Nullable Throwable failure) {}

  private final Preparation preparation;
  private final Executor background;
  private final Runnable wakeUp;

  private boolean inRound;
  private boolean following;
  private long commitsBefore;
  private long roundBegunAt;
  private long lastRoundMillis;
  private int rounds;
  private int misses;
  private volatile @Nullable Followed followed;

  CatchUp(Preparation preparation, Executor background, Runnable wakeUp) {
    this.preparation = preparation;
    this.background = background;
    this.wakeUp = wakeUp;
  }

  /** Returns whether the copies are as close as they will get, and throws if they cannot follow. */
  boolean step(Coordinator coordinator, Optional<Commit> latest, long now) {
    Followed result = followed;
    if (result != null && endRound(result, now)) {
      return true;
    }
    if (!inRound) {
      inRound = true;
      roundBegunAt = now;
      commitsBefore = coordinator.commits();
      coordinator.commitSoon();
    }
    boolean hasCommit =
        coordinator.commits() > commitsBefore
            || (!preparation.awaitsCommits() && latest.isPresent() && misses == 0);
    if (!following && hasCommit) {
      following = true;
      background.execute(() -> follow(latest.orElseThrow()));
    }
    return false;
  }

  private void follow(Commit commit) {
    try {
      followed = new Followed(preparation.follow(commit), null);
    } catch (Throwable t) {
      followed = new Followed(false, t);
    }
    wakeUp.run();
  }

  private boolean endRound(Followed result, long now) {
    followed = null;
    inRound = false;
    following = false;
    if (result.failure() != null) {
      throw new RescaleException(Rescaler.reasonOf(result.failure()), result.failure());
    }
    if (!result.reached()) {
      if (++misses == MOST_MISSES) {
        throw new RescaleException("The checkpoint's files are purged before they can be copied.");
      }
      return false;
    }
    long millis = now - roundBegunAt;
    boolean gainsNoMore =
        ++rounds >= LEAST_ROUNDS_TO_COMPARE && millis > lastRoundMillis * WORTHWHILE_RATIO;
    lastRoundMillis = millis;
    return millis <= SHORT_ROUND_MILLIS || gainsNoMore;
  }
}

package dev.strobe.execution.standby;

import dev.strobe.state.Commit;
import java.util.concurrent.Executor;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Brings a standby's stores to the newest commit, in the background, so that a long restore does
 * not keep the standby from watching the lease. Thread-safe.
 */
final class Follower {
  private static final Logger LOG = LoggerFactory.getLogger(Follower.class);

  private static final long RETRY_MILLIS = 1000;

  /** Stores that are up to date still have work, such as removing their pin. */
  private static final long IDLE_MILLIS = 250;

  record Lag(boolean isWarm, long commits, long millis) {}

  private final Predicate<Commit> warmUp;
  private final Executor executor;

  private boolean busy;
  private boolean warm = true;
  private boolean failing;
  private long begunAt;
  private long seen;
  private long begun;
  private long followed;
  private long behindSince;
  private long nextSeenAt;

  Follower(Predicate<Commit> warmUp, Executor executor) {
    this.warmUp = warmUp;
    this.executor = executor;
  }

  /**
   * Starts on the commit, unless the stores are busy.
   *
   * @param count how many commits the standby has seen, including this one
   */
  void offer(Commit newest, long count, long now) {
    synchronized (this) {
      if (count > seen) {
        behindSince = seen == followed ? now : behindSince;
        nextSeenAt = seen == begun ? now : nextSeenAt;
        warm &= followed > 0;
        seen = count;
      }
      long pause = failing ? RETRY_MILLIS : seen == begun ? IDLE_MILLIS : 0;
      if (busy || (begun > 0 && now - begunAt < pause)) {
        return;
      }
      busy = true;
      begun = count;
      begunAt = now;
    }
    executor.execute(() -> follow(newest));
  }

  private void follow(Commit commit) {
    try {
      finish(warmUp.test(commit), null);
    } catch (Throwable t) {
      // Warm stores are only a cache, so the standby can take over without them.
      finish(false, t);
    }
  }

  private synchronized void finish(boolean hasFollowed, @Nullable Throwable failure) {
    if (hasFollowed) {
      followed = begun;
      behindSince = nextSeenAt;
      warm = true;
    } else if (failure != null && !failing && !Thread.currentThread().isInterrupted()) {
      LOG.warn("The standby's stores cannot follow the job, and will try again", failure);
    }
    failing = failure != null;
    busy = false;
  }

  /** Call it when the stores have gone to the job. */
  synchronized void forget() {
    seen = begun = followed = 0;
    warm = true;
    failing = false;
  }

  synchronized Lag lag(long now) {
    long commits = followed == 0 ? Math.min(seen, 1) : seen - followed;
    return new Lag(warm, commits, commits == 0 ? 0 : now - behindSince);
  }
}

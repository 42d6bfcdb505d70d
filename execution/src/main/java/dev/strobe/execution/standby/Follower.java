package dev.strobe.execution.standby;

import dev.strobe.state.RetainedCommit;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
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

  record Lag(boolean isWarm, long commits, long millis) {}

  private final Consumer<RetainedCommit> warmUp;
  private final Executor executor;

  private boolean busy;
  private boolean warm = true;
  private boolean failing;
  private long retryAt = Long.MIN_VALUE;
  private long seen;
  private long begun;
  private long followed;
  private long behindSince;
  private long nextSeenAt;

  Follower(Consumer<RetainedCommit> warmUp, Executor executor) {
    this.warmUp = warmUp;
    this.executor = executor;
  }

  /**
   * Starts on the commit, unless the stores have it or are busy.
   *
   * @param count how many commits the standby has seen, including this one
   */
  void offer(RetainedCommit newest, long count, long now) {
    synchronized (this) {
      if (count > seen) {
        behindSince = seen == followed ? now : behindSince;
        nextSeenAt = seen == begun ? now : nextSeenAt;
        warm &= followed > 0;
        seen = count;
      }
      if (busy || seen == followed || (failing && now < retryAt)) {
        return;
      }
      busy = true;
      begun = count;
      retryAt = now + RETRY_MILLIS;
    }
    executor.execute(() -> follow(newest));
  }

  private void follow(RetainedCommit commit) {
    Throwable failure = null;
    try {
      warmUp.accept(commit);
    } catch (Throwable t) {
      // Warm stores are only a cache, so the standby can take over without them.
      failure = t;
    }
    finish(failure);
  }

  private synchronized void finish(@Nullable Throwable failure) {
    if (failure == null) {
      followed = begun;
      behindSince = nextSeenAt;
      warm = true;
    } else if (!failing && !Thread.currentThread().isInterrupted()) {
      LOG.warn("The standby's stores cannot follow the job, and will try again", failure);
    }
    failing = failure != null;
    busy = false;
  }

  /** Call it when the stores have gone to the job. */
  synchronized void forget() {
    seen = begun = followed = 0;
    warm = true;
  }

  synchronized Lag lag(long now) {
    long commits = followed == 0 ? Math.min(seen, 1) : seen - followed;
    return new Lag(warm, commits, commits == 0 ? 0 : now - behindSince);
  }
}

package dev.strobe.operators.pardo;

import java.util.concurrent.TimeUnit;

/**
 * How many elements a gate gathers for one commit: what the steps after it take in about a second.
 * A gate takes input without passing it on, so it would otherwise hide their back-pressure, and a
 * source's whole backlog would move into the checkpoint.
 */
final class QueueLimit {
  private static final long LEAST = 1000;
  private static final long FIRST = 10_000;

  /** Larger queues save little on commits, and outgrow the heap. */
  private static final long MOST = 250_000;

  private long limit;
  private long gathered;
  private long released;
  private long releaseNanos;
  private final boolean adapts;

  /** A batch job reads all of its input before its first commit, and so has no limit. */
  QueueLimit(boolean limited) {
    this.adapts = limited;
    this.limit = limited ? FIRST : Long.MAX_VALUE;
  }

  void countGathered() {
    gathered++;
  }

  void countReleased(long elements, long nanos) {
    released += elements;
    releaseNanos += nanos;
  }

  boolean isReached() {
    return gathered >= limit;
  }

  /** It at most doubles, since buffers downstream make a slow step look fast at first. */
  void startNextQueue() {
    if (adapts && released > 0) {
      long eachSecond =
          (long) ((double) released * TimeUnit.SECONDS.toNanos(1) / Math.max(1, releaseNanos));
      limit =
          Math.max(LEAST, Math.min(eachSecond, isReached() ? Math.min(MOST, 2 * limit) : limit));
    }
    gathered = 0;
    released = 0;
    releaseNanos = 0;
  }
}

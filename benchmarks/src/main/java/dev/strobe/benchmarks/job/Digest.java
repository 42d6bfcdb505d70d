package dev.strobe.benchmarks.job;

import java.io.Serializable;

/** Summarizes results whatever their order: how many there were, and the sum of their hashes. */
public record Digest(long count, long sum) implements Serializable {
  public static final Digest EMPTY = new Digest(0, 0);

  /** The digest of one result. */
  public static Digest of(long fingerprint) {
    return of(fingerprint, 1);
  }

  /** The digest of a result that occurs several times. */
  public static Digest of(long fingerprint, long times) {
    return new Digest(times, times * scramble(fingerprint));
  }

  /** The fingerprint of two fields, in this order. */
  public static long pair(long first, long second) {
    return scramble(first) + second;
  }

  /** Maps neighbouring numbers far apart, and no two to the same. */
  public static long scramble(long value) {
    long product = (value + 1) * 0x9E3779B97F4A7C15L;
    return (product ^ (product >>> 31)) * 0xD6E8FEB86659FD93L;
  }

  public Digest plus(Digest other) {
    return new Digest(count + other.count, sum + other.sum);
  }

  @Override
  public String toString() {
    return count + " results with hash " + Long.toHexString(sum);
  }
}

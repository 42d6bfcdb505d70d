package dev.strobe.execution.operator;

/** One operator's share of the {@link MemoryPool}. Cheap enough to update for every element. */
public final class MemoryAccount {
  private static final long GRANULE_BYTES = 32 * 1024;

  private final MemoryPool pool;
  private long bytes;
  private long reported;
  private boolean overdrawn;

  MemoryAccount(MemoryPool pool) {
    this.pool = pool;
  }

  public void add(long delta) {
    bytes += delta;
    if (Math.abs(bytes - reported) >= GRANULE_BYTES || (overdrawn && delta < 0)) {
      long rounded = Math.max(0, bytes - bytes % GRANULE_BYTES);
      overdrawn = pool.update(reported, rounded);
      reported = rounded;
    }
  }

  public void releaseAll() {
    add(-bytes);
  }

  public long bytes() {
    return bytes;
  }

  /** Whether the operator should move some of what it holds to disk, or pass it on. */
  public boolean isOverdrawn() {
    return overdrawn;
  }

  /** Whether the job's operators together hold a good part of what they may. */
  public boolean isPoolFilling() {
    return pool.isFilling();
  }
}

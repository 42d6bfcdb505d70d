package dev.strobe.operators.state;

import dev.strobe.operators.element.ByteSink;
import dev.strobe.operators.element.ByteSource;
import dev.strobe.operators.element.KeyHasher;
import org.apache.beam.sdk.transforms.windowing.BoundedWindow;
import org.jspecify.annotations.Nullable;

/** The state that an operator keeps for one key and window. It is cached and stored as a unit. */
public abstract class StateRow {
  /** The row's identity. The window is null for state that belongs to the key as a whole. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  public record Id(byte[] key, int hash, @Nullable BoundedWindow window) {}

  final byte[] key;
  final int hash;
  final @Nullable BoundedWindow window;

  // Only the cache, its hash map and its timer indexes use the following fields.
  int bucketHash;
  @Nullable StateRow nextInBucket;
  int dirtyIndex = -1;
  long weight;
  boolean stored;
  boolean reused;
  long @Nullable [] schedule;

  protected StateRow(Id id) {
    this.key = id.key();
    this.hash = id.hash();
    this.window = id.window();
  }

  public final Id id() {
    return new Id(key, hash, window);
  }

  /** The encoded key. */
  public final byte[] key() {
    return key;
  }

  public final int hash() {
    return hash;
  }

  public final int keyGroup() {
    return KeyHasher.keyGroupOf(hash);
  }

  public final @Nullable BoundedWindow window() {
    return window;
  }

  /** The row's earliest time of that kind, or {@code NEVER}. */
  protected abstract long timeOf(TimeKind kind);

  /** Tells a user what in the row holds the watermark at that time. */
  protected String describeHoldAt(long time) {
    return "an unfired pane";
  }

  /** Whether the row has no state. The cache drops an empty row. */
  protected abstract boolean isEmpty();

  /** An estimate of the heap that its contents take. */
  protected abstract long heapBytes();

  /** Runs before the row is written, for checks that are too costly to make after each change. */
  protected void trim() {}

  protected abstract void write(ByteSink out);

  /** Fills a new row with what {@link #write} wrote. */
  protected abstract void read(ByteSource in);
}

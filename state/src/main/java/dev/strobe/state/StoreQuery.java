package dev.strobe.state;

import java.io.Serializable;

/**
 * A short read of a running job's stores, from outside their tasks. A store is locked while it is
 * read, so the query sees no half of a write, and the task waits if it needs the store meanwhile.
 */
public interface StoreQuery<T extends Serializable> extends Serializable {
  /**
   * What one store held.
   *
   * @param epoch that of the store's last seal, or 0 if it has had none in this attempt
   */
  record Answer<T extends Serializable>(KeyGroupRange range, long epoch, T value)
      implements Serializable {}

  boolean concerns(String name, KeyGroupRange range);

  /** Must not write to the store. */
  T readFrom(ByteStore store);
}

package dev.strobe.state;

import java.util.List;

/**
 * Everything that became durable at the end of one epoch.
 *
 * @param metadata the engine's own record, which this module does not interpret
 */
@SuppressWarnings("ArrayRecordComponent") // A carrier that is never compared or hashed.
public record Commit(long epoch, List<StoreVersion> stores, byte[] metadata) {
  public Commit {
    stores = List.copyOf(stores);
  }

  public List<StoreVersion> storesNamed(String name) {
    return stores.stream().filter(store -> store.name().equals(name)).toList();
  }

  /** The size of its stores' files. */
  public long sizeInBytes() {
    return stores.stream().mapToLong(StoreVersion::sizeInBytes).sum();
  }
}

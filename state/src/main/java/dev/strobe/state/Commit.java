package dev.strobe.state;

import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Everything that became durable at the end of one epoch.
 *
 * @param metadata the engine's own record, which this module does not interpret
 * @param fallback null unless the commit is provisional. Then it is the commit before an upgrade,
 *     since which nothing has been processed. Its files are kept for the old code.
 */
@SuppressWarnings("ArrayRecordComponent") // A carrier that is never compared or hashed.
public record Commit(
    long epoch, List<StoreVersion> stores, byte[] metadata, @Nullable Commit fallback) {
  public Commit {
    stores = List.copyOf(stores);
  }

  public Commit(long epoch, List<StoreVersion> stores, byte[] metadata) {
    this(epoch, stores, metadata, null);
  }

  /** The fallback of a provisional commit that follows this one. */
  public Commit lastFinal() {
    return fallback == null ? this : fallback;
  }

  /** The commit that would undo a provisional one. Epochs never go back, since sinks count them. */
  public Optional<Commit> reverted() {
    return Optional.ofNullable(fallback)
        .map(earlier -> new Commit(epoch + 1, earlier.stores(), earlier.metadata()));
  }

  public List<StoreVersion> storesNamed(String name) {
    return stores.stream().filter(store -> store.name().equals(name)).toList();
  }

  /** The size of its stores' files. */
  public long sizeInBytes() {
    return stores.stream().mapToLong(StoreVersion::sizeInBytes).sum();
  }
}

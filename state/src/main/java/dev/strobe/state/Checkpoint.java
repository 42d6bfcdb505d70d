package dev.strobe.state;

import java.util.List;
import java.util.Optional;

/** A job's sequence of commits, owned by one process at a time. */
public interface Checkpoint extends AutoCloseable {
  /** A checkpoint that keeps nothing. Its stores write no changelogs or snapshots. */
  static Checkpoint inMemory() {
    return new InMemoryCheckpoint();
  }

  /**
   * Takes ownership of the checkpoint at a folder path or URI, and then reads its last commit.
   *
   * @throws IllegalArgumentException before anything is written or deleted, if the location is
   *     unsupported, unwritable, a plain file, or holds someone else's files
   * @throws CheckpointException if the last commit is missing, damaged or in a newer format
   */
  static Checkpoint open(String location) {
    return open(Locations.storageAt(location));
  }

  /** Like {@link #open(String)}. The checkpoint closes the storage, even if it fails to open. */
  static Checkpoint open(CheckpointStorage storage) {
    return open(storage, CheckpointSettings.defaults());
  }

  static Checkpoint open(CheckpointStorage storage, CheckpointSettings settings) {
    try {
      return new DurableCheckpoint(storage, settings);
    } catch (RuntimeException e) {
      storage.close();
      throw e;
    }
  }

  boolean isDurable();

  /** The last commit found on opening, or made since by a {@link #commit} that returned. */
  Optional<Commit> latest();

  /**
   * Blocks until the commit is durable and ownership is confirmed. Called by one thread at a time.
   *
   * <p>If it throws, a later process may or may not find the commit, so nothing of it may be
   * acknowledged. After a {@link CheckpointException} this process can go on by closing its stores
   * and opening them again from {@link #latest}.
   *
   * @param epoch greater than that of {@link #latest}
   * @param changes one for every open store; a store that is left out is dropped
   * @throws OwnershipLostException if another process has taken over
   * @throws CheckpointException if storage keeps failing, or the thread is interrupted (which it
   *     then remains)
   */
  void commit(long epoch, List<StoreChanges> changes, byte[] metadata);

  /** Stops background work and waits for its threads. Safe to repeat. */
  @Override
  void close();
}

package dev.strobe.state;

import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A job's sequence of commits, owned by one process at a time. See {@link CheckpointFactory}. */
public interface Checkpoint extends AutoCloseable {
  /** Receives the progress of a copy. */
  interface Progress {
    void copied(long bytes, long totalBytes);
  }

  /** Whether its commits outlive the process. */
  boolean isDurable();

  /** Whether each request to its storage costs money, so that commits should be rare. */
  boolean chargesByRequest();

  /**
   * The last commit found on opening, or made since by a {@link #commit} that returned. A commit
   * that was only found may still be superseded by a rival owner's, so nothing may be acknowledged
   * because of it.
   */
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

  /**
   * As the other overload, but with a {@link Commit#fallback}, which only a durable checkpoint
   * keeps.
   *
   * @param fallback null, {@link #latest}, or the fallback of that commit
   */
  default void commit(
      long epoch, List<StoreChanges> changes, byte[] metadata, @Nullable Commit fallback) {
    commit(epoch, changes, metadata);
  }

  /**
   * Copies the data of another checkpoint's commit into this one, which has no commit yet, and
   * checks every byte on the way.
   *
   * @return the stores as they are here, for the first commit to build on
   */
  Commit copyData(CheckpointReader source, Commit pinned, Progress progress);

  /** Copies another checkpoint's commit, as the first commit of this checkpoint. */
  default void startFrom(CheckpointReader source, Commit pinned, Progress progress) {
    Commit copy = copyData(source, pinned, progress);
    commit(
        copy.epoch(), copy.stores().stream().map(StoreChanges::keeping).toList(), copy.metadata());
  }

  /**
   * Asks storage whether this process is still the owner.
   *
   * @throws OwnershipLostException if it is not
   */
  void confirmOwnership();

  /** This owner's lease. Empty unless the checkpoint is durable. */
  default Optional<Lease> lease() {
    return Optional.empty();
  }

  /**
   * Saves the case of a failed call where only the job's user can read it, and returns that place.
   *
   * @throws OwnershipLostException if another process has taken over
   * @throws CheckpointException if storage fails, which is not retried
   */
  String saveFailure(byte[] payload);

  /** Deletes the saved failures whose payloads match, and returns their number. */
  int deleteFailures(Predicate<byte[]> unwanted);

  /** Lets another process of the job write its stores' files. Needs a durable checkpoint. */
  SharedCheckpoint.Handle newHandle();

  /** Names the files that other processes write. Needs a durable checkpoint. */
  DataNames dataNames();

  /**
   * Turns a failed restore into an exception that advises an older commit or reports a takeover.
   */
  default RuntimeException explainRestoreFailure(CheckpointException failure) {
    return failure;
  }

  /** Stops background work and waits for its threads. Safe to repeat. */
  @Override
  void close();
}

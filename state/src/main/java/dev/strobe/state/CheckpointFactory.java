package dev.strobe.state;

import dev.strobe.state.format.FileId;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Opens checkpoints. */
public final class CheckpointFactory {
  private CheckpointFactory() {}

  /** A checkpoint that keeps nothing. Its stores write no changelogs or snapshots. */
  public static Checkpoint inMemory() {
    return new InMemoryCheckpoint();
  }

  /**
   * Takes ownership of the checkpoint at a folder path or URI, and then reads its last commit.
   *
   * @throws IllegalArgumentException before anything is written or deleted, if the location is
   *     unsupported, unwritable, a plain file, or holds someone else's files
   * @throws CheckpointException if the last commit is missing, damaged or in a newer format
   */
  public static Checkpoint open(String location) {
    return open(location, CheckpointSettings.defaults(), null);
  }

  /**
   * Like {@link #open(String)}, but goes back to the retained commit with the given name, unless
   * the last commit already descends from that same choice.
   */
  public static Checkpoint open(
      String location, CheckpointSettings settings, @Nullable String chosenCommit) {
    return keepingLease(open(Locations.storageAt(location), settings, chosenCommit));
  }

  /**
   * Like {@link #open(String, CheckpointSettings, String)}, but for a job and not a command. So it
   * ends a stop, after which standbys take over again.
   *
   * @param term that of its lease, or null for the storage's default
   */
  public static Checkpoint openForJob(
      String location,
      CheckpointSettings settings,
      @Nullable String chosenCommit,
      @Nullable Duration term) {
    return keepingLease(openForJob(Locations.storageAt(location), settings, chosenCommit, term));
  }

  /** As the other overload, but the caller steps the {@link Lease}. */
  public static Checkpoint openForJob(
      CheckpointStorage storage,
      CheckpointSettings settings,
      @Nullable String chosenCommit,
      @Nullable Duration term) {
    Claim claim = Claim.ofThisProcess(/* isJob= */ true, Lease.termMillis(term, storage));
    return open(storage, settings, chosenCommit, claim);
  }

  private static Checkpoint keepingLease(Checkpoint checkpoint) {
    checkpoint.lease().ifPresent(Lease::keep);
    return checkpoint;
  }

  /**
   * Like {@link #open(String)}. The checkpoint closes the storage, even if it fails to open. The
   * caller steps the {@link Lease}.
   */
  public static Checkpoint open(CheckpointStorage storage) {
    return open(storage, CheckpointSettings.defaults());
  }

  /** Like {@link #open(CheckpointStorage)}, with other settings than the defaults. */
  public static Checkpoint open(CheckpointStorage storage, CheckpointSettings settings) {
    return open(storage, settings, null);
  }

  /** Like {@link #open(String, CheckpointSettings, String)}. The caller steps the {@link Lease}. */
  public static Checkpoint open(
      CheckpointStorage storage, CheckpointSettings settings, @Nullable String chosenCommit) {
    Claim claim = Claim.ofThisProcess(/* isJob= */ false, Lease.termMillis(null, storage));
    return open(storage, settings, chosenCommit, claim);
  }

  private static Checkpoint open(
      CheckpointStorage storage,
      CheckpointSettings settings,
      @Nullable String chosenCommit,
      Claim claim) {
    CheckpointStorage limited =
        settings.threads().withTimeLimit(storage, settings.storageTimeout());
    try {
      CheckpointFiles files =
          new CheckpointFiles(limited, settings.sleeper(), settings.storageTimeout());
      FileId choice = CommitHistory.resolveChoice(files, chosenCommit);
      return new DurableCheckpoint(
          files, Ownership.claim(files, claim), settings, choice, limited::close);
    } catch (RuntimeException e) {
      limited.close();
      throw e;
    }
  }
}

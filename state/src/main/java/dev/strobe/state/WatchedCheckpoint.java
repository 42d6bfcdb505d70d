package dev.strobe.state;

import dev.strobe.state.format.FileId;
import dev.strobe.state.format.FileKind;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A checkpoint as a standby has it: it watches the owner and the commits, and claims for one
 * generation only. It starts no thread, and is for one thread.
 */
public final class WatchedCheckpoint implements AutoCloseable {

  /** The milliseconds between two looks at the owner, and between two at the commits. */
  public record Pace(long ownerMillis, long commitsMillis) {
    private static Pace on(CheckpointStorage storage) {
      if (storage.chargesByRequest()) {
        return new Pace(1000, 5000);
      }
      return storage instanceof FolderStorage ? new Pace(20, 100) : new Pace(100, 500);
    }
  }

  private final CheckpointFiles files;
  private final CheckpointReader reader;
  private final CheckpointSettings settings;
  private final @Nullable String chosenCommit;
  private final int termMillis;
  private final Pace pace;
  private final LeaseWatch watch;
  private @Nullable FileId newestRecord;
  private Optional<RetainedCommit> latest = Optional.empty();
  private long commitsSeen;

  /**
   * Closes the storage when it is closed itself, or if it throws.
   *
   * @param chosenCommit the value of {@code --restoreCommit}
   * @param term that of this process's own lease, or null for the storage's default
   * @throws IllegalArgumentException if the location holds someone else's files
   */
  public WatchedCheckpoint(
      CheckpointStorage storage,
      CheckpointSettings settings,
      @Nullable String chosenCommit,
      @Nullable Duration term) {
    CheckpointStorage limited =
        settings.threads().withTimeLimit(storage, settings.storageTimeout());
    this.files = new CheckpointFiles(limited, settings.sleeper(), settings.storageTimeout());
    this.reader = new CheckpointReader(files.withoutRetries());
    this.settings = settings;
    this.chosenCommit = chosenCommit;
    this.termMillis = Lease.termMillis(term, storage);
    this.pace = Pace.on(storage);
    this.watch = new LeaseWatch(files, pace.ownerMillis());
    try {
      Ownership.refuseForeignFiles(files);
    } catch (RuntimeException e) {
      limited.close();
      throw e;
    }
  }

  /** Opens a folder path or URI, and refuses it as {@link CheckpointFactory#open} would. */
  public static WatchedCheckpoint open(
      String location,
      CheckpointSettings settings,
      @Nullable String chosenCommit,
      @Nullable Duration term) {
    return new WatchedCheckpoint(Locations.storageAt(location), settings, chosenCommit, term);
  }

  public String location() {
    return files.location();
  }

  public Pace pace() {
    return pace;
  }

  /** Reads the same storage, without retries. Any thread may use it, and none may close it. */
  public CheckpointReader reader() {
    return reader;
  }

  /**
   * Looks at the owner, and asks it to renew its lease.
   *
   * @param now milliseconds on a clock that never jumps
   * @throws CheckpointException if storage fails, which is not retried
   */
  public OwnerState look(long now) {
    return watch.look(now);
  }

  /**
   * The commit that a job would resume from now. It is read only if it is new.
   *
   * @throws CheckpointException if storage fails, which is not retried
   */
  public Optional<RetainedCommit> readLatest() {
    List<FileId> records = reader.files().list(FileKind.COMMIT);
    FileId known = newestRecord;
    FileId newest = records.isEmpty() ? null : records.get(records.size() - 1);
    if (newest != null && !newest.equals(known)) {
      latest =
          chosenCommit == null
              ? CommitRecord.readIfIntact(newest, reader.files())
                  .map(RetainedCommit::of)
                  .or(() -> reader.toResumeFrom(null))
              : reader.toResumeFrom(chosenCommit);
      commitsSeen += known == null ? 1 : records.stream().filter(known::isOlderThan).count();
      newestRecord = newest;
    }
    return latest;
  }

  /** How many commits {@link #readLatest} has come across. */
  public long commitsSeen() {
    return commitsSeen;
  }

  /**
   * Claims the checkpoint for a job, unless anyone has claimed, renewed or stopped since the last
   * {@link #look}. The caller steps the {@link Lease}, and closes the result before this object.
   */
  public Optional<Checkpoint> claim() {
    FileId choice = CommitHistory.resolveChoice(files, chosenCommit);
    return Ownership.succeed(
            files, Claim.ofThisProcess(/* isJob= */ true, termMillis), watch.listing())
        .map(won -> new DurableCheckpoint(files, won, settings, choice, () -> {}));
  }

  @Override
  public void close() {
    files.storage().close();
  }
}

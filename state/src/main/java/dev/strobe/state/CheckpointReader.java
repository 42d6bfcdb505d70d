package dev.strobe.state;

import dev.strobe.state.format.FileId;
import dev.strobe.state.format.FileKind;
import dev.strobe.state.rocksdb.KeyValueStoreFactory;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Reads a checkpoint without claiming it, so a job may be running on it. It writes only pins. */
public final class CheckpointReader implements AutoCloseable {
  private static final Duration RETRY_TIMEOUT = Duration.ofSeconds(5);
  private static final long NATIVE_BYTES = 64 << 20;

  private final CheckpointFiles files;

  CheckpointReader(CheckpointStorage storage) {
    this(CheckpointFiles.open(storage, RETRY_TIMEOUT));
  }

  CheckpointReader(CheckpointFiles files) {
    this.files = files;
  }

  /** Opens a folder path or URI. One that does not exist is empty. */
  public static CheckpointReader open(String location) {
    return new CheckpointReader(Locations.storageToReadAt(location));
  }

  /** Whether a job would find something to resume from, or be refused for its damage. */
  public boolean hasCommits() {
    return !files.list(FileKind.COMMIT).isEmpty() || !files.list(FileKind.RECEIPT).isEmpty();
  }

  /** The names of the files and folders directly in the location. */
  public List<String> names() {
    try {
      return files.storage().list("");
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot list " + files.location(), e);
    }
  }

  /** The commit that a job would resume from, given this value of {@code --restoreCommit}. */
  public Optional<RetainedCommit> toResumeFrom(@Nullable String chosenCommit) {
    FileId choice = CommitHistory.resolveChoice(files, chosenCommit);
    return history(1, choice).stream().map(RetainedCommit::of).findAny();
  }

  /**
   * The newest commit and those before it that are still kept, oldest first.
   *
   * @throws IllegalArgumentException if there is none
   */
  public List<RetainedCommit> retained() {
    return newest(Integer.MAX_VALUE).stream().map(RetainedCommit::of).toList();
  }

  /**
   * Finds a retained commit.
   *
   * @param choice its name or its epoch, or null for the newest
   * @throws IllegalArgumentException if there is no such commit
   */
  public RetainedCommit find(@Nullable String choice) {
    return RetainedCommit.of(recordOf(choice));
  }

  /** Finds a commit as {@link #find} does, and keeps its data from being purged. */
  public PinnedCommit pin(@Nullable String choice) {
    while (true) {
      PinnedCommit pinned = new PinnedCommit(recordOf(choice), files);
      if (files.list(FileKind.COMMIT).contains(pinned.record().file())) {
        return pinned;
      }
      pinned.close();
    }
  }

  /** Adds a pin to a commit that is still pinned, whether or not it is still retained. */
  public PinnedCommit pinAgain(PinnedCommit pinned) {
    return new PinnedCommit(pinned.record(), files);
  }

  public void unpin(@Nullable String pin) {
    Pins.remove(pin, files);
  }

  /** Gives the reader a working copy of a pinned commit's store, made in the scratch folder. */
  public void read(StoreVersion version, Path scratchFolder, Consumer<ByteStore> reader) {
    try (KeyValueStoreFactory factory =
            new KeyValueStoreFactory(scratchFolder, NATIVE_BYTES, true);
        LocalStore store = new LocalStore(version.name(), version.range(), factory, closed -> {})) {
      store.load(version, files);
      reader.accept(store);
    } catch (CheckpointException e) {
      throw explain(e);
    }
  }

  /** Throws if a file that the commit needs is missing. It reads none of them. */
  public void requireFiles(PinnedCommit pinned) {
    Set<String> present = new HashSet<>(files.list(FileKind.CHANGELOG.folder()));
    for (FileId file : pinned.commit().stores().stream().flatMap(StoreVersion::files).toList()) {
      if (!present.contains(file.path())) {
        throw files
            .failure(file, "is missing")
            .withAdvice("Put back a copy, or choose an older commit.");
      }
    }
  }

  static CheckpointException explain(CheckpointException failure) {
    return failure.getCause() instanceof NoSuchFileException
        ? failure.withAdvice(
            "If a job is running there, it may have purged the file: a reader is safe from that for six hours, and only if it may write to the checkpoint.")
        : failure;
  }

  private CommitRecord recordOf(@Nullable String choice) {
    if (choice == null) {
      return newest(1).get(0);
    }
    // A named commit is read alone, since this is how to reach it when a later commit is damaged.
    Optional<FileId> named =
        FileId.named(FileKind.COMMIT, choice).filter(files.list(FileKind.COMMIT)::contains);
    if (named.isPresent()) {
      return CommitRecord.read(named.get(), files);
    }
    List<CommitRecord> all = newest(Integer.MAX_VALUE);
    return all.stream()
        .filter(record -> Long.toString(record.commit().epoch()).equals(choice))
        .findAny()
        .orElseThrow(
            () ->
                new IllegalArgumentException(
                    "The checkpoint at %s has no commit %s. It retains %d, from epoch %d to %d, which strobe inspect lists. A job keeps more with --retainedCommits."
                        .formatted(
                            files.location(),
                            choice,
                            all.size(),
                            all.get(0).commit().epoch(),
                            all.get(all.size() - 1).commit().epoch())));
  }

  private List<CommitRecord> newest(int count) {
    List<CommitRecord> records = history(count, null);
    if (records.isEmpty()) {
      throw new IllegalArgumentException(
          "There is no commit at %s. Give a job's --checkpointLocation, or a savepoint's folder."
              .formatted(files.location()));
    }
    return records;
  }

  private List<CommitRecord> history(int count, @Nullable FileId choice) {
    while (true) {
      List<FileId> before = files.list(FileKind.COMMIT);
      try {
        return CommitHistory.read(files, count, choice).retained();
      } catch (CheckpointException e) {
        // If the listing has changed, a running job may have purged the record, so try again.
        if (files.list(FileKind.COMMIT).equals(before)) {
          throw e;
        }
      }
    }
  }

  CheckpointFiles files() {
    return files;
  }

  @Override
  public void close() {
    files.storage().close();
  }
}

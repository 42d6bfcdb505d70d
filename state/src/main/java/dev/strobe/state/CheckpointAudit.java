package dev.strobe.state;

import dev.strobe.state.format.FileId;
import dev.strobe.state.format.FileKind;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Tells a repair who else uses a checkpoint, and which of its files a purge has left. */
public final class CheckpointAudit {
  /** A job with input commits more often than this, unless it was told otherwise. */
  private static final Duration QUIET = Duration.ofSeconds(3);

  private static final long POLL_MILLIS = 100;

  private final CheckpointReader reader;
  private final CheckpointFiles files;

  public CheckpointAudit(CheckpointReader reader) {
    this.reader = reader;
    this.files = reader.files();
  }

  /**
   * Says what shows that a job is running. Unless the job has marked how it left, this asks for its
   * lease as a standby does. An idle job of format 1 on another machine shows nothing.
   */
  public Optional<String> signOfJob(CheckpointSettings.Sleeper sleeper)
      throws InterruptedException {
    RetainedCommit last = reader.find(null);
    ClaimListing listing = ClaimListing.read(files);
    FileId claim = listing.newestClaim();
    if (claim == null || listing.departureOf(claim).isPresent()) {
      return Optional.empty();
    }
    Claim owner = Claim.read(claim, files);
    if (isAlive(owner.processId())) {
      return Optional.of("its owner, process %d, is alive".formatted(owner.processId()));
    }
    return owner.isJob() && owner.hasLease()
        ? signOfLease(listing, sleeper)
        : signOfCommits(last, sleeper);
  }

  private Optional<String> signOfLease(ClaimListing before, CheckpointSettings.Sleeper sleeper)
      throws InterruptedException {
    long interval = files.storage().chargesByRequest() ? 10 * POLL_MILLIS : POLL_MILLIS;
    LeaseWatch watch = new LeaseWatch(files, interval);
    for (long now = 0; watch.look(now) == OwnerState.RUNNING; now += interval) {
      if (!watch.listing().hasNoNewsSince(before)) {
        return Optional.of("it is renewing its lease");
      }
      sleeper.sleep(interval);
    }
    return Optional.empty();
  }

  private Optional<String> signOfCommits(RetainedCommit last, CheckpointSettings.Sleeper sleeper)
      throws InterruptedException {
    long age = Math.max(0, Duration.between(last.madeAt(), Instant.now()).toMillis());
    for (; age < QUIET.toMillis(); age += POLL_MILLIS) {
      sleeper.sleep(POLL_MILLIS);
      if (!reader.find(null).name().equals(last.name())) {
        return Optional.of("it is making commits");
      }
    }
    return Optional.empty();
  }

  private static boolean isAlive(long processId) {
    return processId != ProcessHandle.current().pid()
        && ProcessHandle.of(processId)
            // The id may be from another machine, or have been given out again.
            .filter(process -> process.info().command().orElse("").matches(".*javaw?(\\.exe)?"))
            .isPresent();
  }

  /** When each pin that has yet to expire does so. */
  public List<Instant> pins() {
    return files.list(FileKind.PIN).stream()
        .map(pin -> Instant.ofEpochMilli(pin.number()))
        .filter(Instant.now()::isBefore)
        .sorted()
        .toList();
  }

  /**
   * Takes all readers' protection from them, so that a purge deletes the files of their commits.
   */
  public void breakPins() {
    files.list(FileKind.PIN.folder()).stream()
        .filter(path -> FileId.parse(path).isPresent())
        .forEach(files::delete);
  }

  /** The records, pins and data files that do not belong to the newest commit. */
  public List<String> leftovers() {
    FileId newest = Collections.max(files.list(FileKind.COMMIT), FileId.OLDEST_FIRST);
    Set<String> needed =
        CommitRecord.read(newest, files).files().map(FileId::path).collect(Collectors.toSet());
    return Stream.of(FileKind.COMMIT, FileKind.PIN, FileKind.CHANGELOG)
        .flatMap(kind -> files.list(kind.folder()).stream())
        .filter(path -> FileId.parse(path).isPresent() && !needed.contains(path))
        // A standby pins the newest commit at once. Any older file that it keeps is listed itself.
        .filter(path -> !Pins.holdsNoMetadata(path, files))
        .toList();
  }

  /**
   * Counts the saved failures that {@link Checkpoint#deleteFailures} would delete for their
   * payloads.
   */
  public long countFailures(Predicate<byte[]> unwanted) {
    return files.list(FileKind.FAILURE).stream()
        .filter(file -> new FailureFiles(files).matches(file.path(), unwanted))
        .count();
  }
}

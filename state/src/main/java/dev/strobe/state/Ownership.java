package dev.strobe.state;

import dev.strobe.state.format.Content;
import dev.strobe.state.format.FileId;
import dev.strobe.state.format.FileKind;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * This process's claim on a checkpoint. The claim with the highest generation owns it.
 *
 * <p>A claim is purged only by the holder of a higher one, so the highest claim always exists.
 * Hence a process that finds its new claim to be the highest is the first to have that generation.
 */
final class Ownership {
  private static final List<String> FOLDERS =
      Stream.of(FileKind.values()).map(FileKind::folder).distinct().toList();

  /** What operating systems put into folders by themselves. */
  private static final Pattern SYSTEM_FILES =
      Pattern.compile("(.*/)?(lost\\+found|\\.DS_Store|\\.nfs\\w+|Thumbs\\.db)");

  private final CheckpointFiles files;
  private final FileId claim;
  private final Claim content;
  private volatile ClaimListing lastListing;
  private volatile @Nullable String lossMessage;

  private Ownership(CheckpointFiles files, FileId claim, Claim content, ClaimListing listing) {
    this.files = files;
    this.claim = claim;
    this.content = content;
    this.lastListing = listing;
  }

  /** Takes over the checkpoint from anyone, unless the location is not fit to be one. */
  static Ownership claim(CheckpointFiles files, Claim content) {
    return refusingUnfit(
        files,
        () -> {
          long generation = highestGeneration(files);
          FileId newest = ClaimListing.read(files).newestClaim();
          while (true) {
            if (newest != null) {
              refuseNewerFormat(files, newest);
              generation = Math.max(generation, newest.generation());
            }
            Outcome outcome = tryGeneration(files, ++generation, content);
            if (outcome.won() != null) {
              outcome.won().removeStops();
              return outcome.won();
            }
            newest = outcome.listing().newestClaim();
          }
        });
  }

  /**
   * Takes over only from the owner in the listing, and only if that has done nothing since. So of
   * several standbys one wins, and none outbids the winner.
   */
  static Optional<Ownership> succeed(CheckpointFiles files, Claim content, ClaimListing seen) {
    return refusingUnfit(
        files,
        () -> {
          long generation = highestGeneration(files);
          if (!ClaimListing.read(files).hasNoNewsSince(seen)) {
            return Optional.empty();
          }
          Ownership won = tryGeneration(files, generation + 1, content).won();
          if (won == null) {
            return Optional.empty();
          }
          if (!seen.files().containsAll(won.lastListing.all(FileKind.STOP))) {
            // The owner was alive after all, and may have told its user that the job is stopped.
            new Lease(files, won).leave(Departure.STOPPED);
            return Optional.empty();
          }
          won.removeStops();
          return Optional.of(won);
        });
  }

  /** Throws what a claim would throw for the files at the location, and writes nothing. */
  static void refuseForeignFiles(CheckpointFiles files) {
    long unused = refusingUnfit(files, () -> highestGeneration(files));
  }

  private record Outcome(@Nullable Ownership won, ClaimListing listing) {}

  private static Outcome tryGeneration(CheckpointFiles files, long generation, Claim content) {
    FileId claim = new FileId(FileKind.CLAIM, generation, 0);
    List<Content> payload = List.of(out -> out.write(content.encode()));
    boolean made = files.writeIfAbsent(claim, payload).isPresent();
    boolean madeTwice = made && files.overwrites(claim, payload);
    // If this process was paused, the name may have been free only because it was purged.
    ClaimListing listing = ClaimListing.read(files);
    FileId newest = listing.newestClaim();
    if (!made || (newest != null && claim.isOlderThan(newest))) {
      return new Outcome(null, listing);
    }
    if (madeTwice) {
      throw refuseOverwriting(files, claim);
    }
    return new Outcome(new Ownership(files, claim, content, listing), listing);
  }

  /** A job that starts ends an earlier stop. A command does not. */
  private void removeStops() {
    if (content.isJob()) {
      lastListing.all(FileKind.STOP).forEach(stop -> files.delete(stop.path()));
    }
  }

  private static <T> T refusingUnfit(CheckpointFiles files, Supplier<T> work) {
    try {
      return work.get();
    } catch (CheckpointException e) {
      if (e.getCause() instanceof AccessDeniedException denied) {
        throw Locations.refusal(
            files.location(),
            "is not writable (" + denied + ")",
            "Choose a location that this user may read and write");
      }
      if (e.getCause() instanceof NotDirectoryException file) {
        throw foreign(files, String.valueOf(file.getFile()));
      }
      throw e;
    }
  }

  /** On storage that overwrites files, two processes could both make the same claim. */
  private static IllegalArgumentException refuseOverwriting(CheckpointFiles files, FileId claim) {
    files.delete(claim.path());
    return Locations.refusal(
        files.location(),
        "is on storage that cannot create a file only if it is absent, so two processes could both own it",
        "Use storage that can, such as an S3 server that honours If-None-Match");
  }

  /** Keeps this process from taking over a job that it cannot continue. */
  private static void refuseNewerFormat(CheckpointFiles files, FileId newestClaim) {
    try {
      files.readOnlySection(newestClaim);
    } catch (CheckpointException e) {
      if (e.getCause() instanceof NoSuchFileException) {
        // A later owner has purged the claim. The caller checks that owner's claim next.
        return;
      }
      throw e.isDamage()
          ? e.withAdvice("If no newer Strobe wrote it, remove it: a claim holds no state.")
          : e;
    }
  }

  SharedCheckpoint.Handle newHandle(Map<String, String> properties) {
    return new SharedCheckpoint.Handle(files.location(), properties, claim, content.encode());
  }

  FileId file() {
    return claim;
  }

  Claim claim() {
    return content;
  }

  /** What the latest check for rivals saw. */
  ClaimListing lastListing() {
    return lastListing;
  }

  boolean isKnownLost() {
    return lossMessage != null;
  }

  long generation() {
    return claim.generation();
  }

  /** Throws unless this process still owns the checkpoint, as storage tells it now. */
  void confirm() {
    checkForRivals(files);
    failIfKnownLost();
  }

  /** As {@link #confirm}, but a failure of storage is not retried. */
  void confirmAtOnce() {
    checkForRivals(files.withoutRetries());
    failIfKnownLost();
  }

  void failIfKnownLost() {
    String message = lossMessage;
    if (message != null) {
      throw new OwnershipLostException(message);
    }
  }

  /** A new owner purges this process's files, so a failure may be only a symptom of a takeover. */
  RuntimeException explain(CheckpointException failure) {
    try {
      checkForRivals(files.withoutRetries());
    } catch (CheckpointException e) {
      failure.addSuppressed(e);
    }
    String message = lossMessage;
    if (message == null) {
      return failure;
    }
    OwnershipLostException lost = new OwnershipLostException(message);
    lost.addSuppressed(failure);
    return lost;
  }

  private void checkForRivals(CheckpointFiles source) {
    ClaimListing listing = ClaimListing.read(source);
    lastListing = listing;
    FileId newest = listing.newestClaim();
    if (newest == null || newest.isOlderThan(claim)) {
      lossMessage =
          "This process's claim %s was deleted, so it no longer owns the checkpoint and stops."
              .formatted(files.describe(claim.path()));
    } else if (!newest.equals(claim)) {
      lossMessage =
          ("Another process has taken over the checkpoint at %s, so this one stops."
                  + " Give each job its own checkpoint location.")
              .formatted(files.location());
    }
  }

  /** Checks all files, not only claims, so that no name is reused even if claims were lost. */
  private static long highestGeneration(CheckpointFiles files) {
    for (String path : files.list("")) {
      if (!FOLDERS.contains(path) && !SYSTEM_FILES.matcher(path).matches()) {
        throw foreign(files, path);
      }
    }
    long highest = 0;
    for (String folder : FOLDERS) {
      // Pins have no generation, and their folder may be another user's.
      for (String path :
          folder.equals(FileKind.PIN.folder()) ? List.<String>of() : files.list(folder)) {
        if (!SYSTEM_FILES.matcher(path).matches()) {
          FileId file = FileId.parse(path).orElseThrow(() -> foreign(files, path));
          highest = Math.max(highest, file.generation());
        }
      }
    }
    return highest;
  }

  private static IllegalArgumentException foreign(CheckpointFiles files, String example) {
    return Locations.refusal(
        files.location(),
        "holds files that are not part of a Strobe checkpoint, such as '" + example + "'",
        "Choose a new or empty folder, or move them away");
  }
}

package dev.strobe.state;

import dev.strobe.state.format.FileId;
import dev.strobe.state.format.FileKind;
import java.nio.file.NoSuchFileException;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Follows the {@link Lease} of whoever owns a checkpoint. It writes only the request for that
 * lease. For one thread.
 *
 * <p>It compares no clocks. It adds up the time between its own listings that showed no renewal,
 * and counts little of a gap in which it was paused or cut off, since the owner may have been too.
 */
final class LeaseWatch {

  /** An owner of format 1 keeps no lease, so its commits are its only signs of life. */
  static final long TERM_MILLIS_WITHOUT_LEASE = 10_000;

  private final CheckpointFiles files;
  private final long intervalMillis;
  private ClaimListing listing = new ClaimListing(List.of());
  private @Nullable FileId claim;
  private @Nullable Claim owner;
  private List<FileId> signs = List.of();
  private boolean counts;
  private long lookedAt;
  private long silentMillis;

  /** The interval is the usual time between two calls of {@link #look}. */
  LeaseWatch(CheckpointFiles files, long intervalMillis) {
    this.files = files.withoutRetries();
    this.intervalMillis = intervalMillis;
  }

  /** Lists the claims once. */
  OwnerState look(long now) {
    FileId before = counts ? claim : null;
    counts = false;
    FileId newest = readOwner();
    Claim holder = owner;
    if (newest == null || holder == null) {
      return OwnerState.NONE;
    }
    if (listing.isStopped(holder)) {
      return OwnerState.STOPPED;
    }
    Optional<Departure> departure = listing.departureOf(newest);
    if (departure.isPresent()) {
      return OwnerState.after(departure.get());
    }
    long term = holder.hasLease() ? holder.termMillis() : TERM_MILLIS_WITHOUT_LEASE;
    boolean followsALook = newest.equals(before);
    List<FileId> found = signsOf(newest, holder);
    if (!found.equals(signs)) {
      signs = found;
      silentMillis = 0;
    } else if (followsALook) {
      silentMillis += Math.min(now - lookedAt, intervalMillis + term / 10);
    }
    lookedAt = now;
    counts = true;
    boolean mayOverlook = found.isEmpty() && files.storage().chargesByRequest();
    if (silentMillis >= term + (mayOverlook ? Lease.NOTICE_MILLIS_IF_CHARGED : 0)) {
      return OwnerState.SILENT;
    }
    if (!holder.hasLease()) {
      return OwnerState.WITHOUT_LEASE;
    }
    return holder.isJob() ? OwnerState.RUNNING : OwnerState.COMMAND;
  }

  private @Nullable FileId readOwner() {
    while (true) {
      listing = ClaimListing.read(files);
      FileId newest = listing.newestClaim();
      if (newest != null && newest.equals(claim)) {
        return newest;
      }
      try {
        owner = newest == null ? null : Claim.read(newest, files);
      } catch (CheckpointException e) {
        if (e.getCause() instanceof NoSuchFileException) {
          // A later owner has purged it.
          continue;
        }
        throw e;
      }
      claim = newest;
      signs = List.of();
      silentMillis = 0;
      return newest;
    }
  }

  private List<FileId> signsOf(FileId newest, Claim holder) {
    // The last release would refuse to start beside a request, as a foreign file.
    if (!holder.hasLease()) {
      return files.list(FileKind.COMMIT);
    }
    if (listing.of(newest, FileKind.STANDBY).isEmpty()) {
      files.signal(newest.withKind(FileKind.STANDBY));
    }
    return listing.of(newest, FileKind.LEASE);
  }

  /** What the last look saw. */
  ClaimListing listing() {
    return listing;
  }
}

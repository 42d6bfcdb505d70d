package dev.strobe.state;

import dev.strobe.state.format.FileId;
import dev.strobe.state.format.FileKind;

/** Reads and lifts the mark that keeps standbys from a job that was stopped on purpose. */
public final class Stops {
  private Stops() {}

  public static boolean isStopped(CheckpointReader reader) {
    return isStopped(ClaimListing.read(reader.files()), reader.files());
  }

  /** Lets a standby take over. Returns false, and changes nothing, if the job is not stopped. */
  public static boolean lift(CheckpointReader reader) {
    CheckpointFiles files = reader.files();
    ClaimListing listing = ClaimListing.read(files);
    if (!isStopped(listing, files)) {
      return false;
    }
    listing.all(FileKind.STOP).forEach(stop -> files.delete(stop.path()));
    return true;
  }

  private static boolean isStopped(ClaimListing listing, CheckpointFiles files) {
    FileId claim = listing.newestClaim();
    return claim != null
        && !listing.all(FileKind.STOP).isEmpty()
        && listing.isStopped(Claim.read(claim, files));
  }
}

package dev.strobe.state;

import dev.strobe.state.format.FileId;
import dev.strobe.state.format.FileKind;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One listing of the folder of claims. Leases and marks are there too, and say everything by their
 * names, so that one request tells who owns the checkpoint and whether it is alive.
 *
 * @param files oldest first
 */
record ClaimListing(List<FileId> files) {

  static ClaimListing read(CheckpointFiles source) {
    return new ClaimListing(
        source.list(FileKind.CLAIM.folder()).stream()
            .filter(path -> !FileId.isTemporary(path))
            .flatMap(path -> FileId.parse(path).stream())
            .sorted(FileId.OLDEST_FIRST)
            .toList());
  }

  @Nullable FileId newestClaim() {
    List<FileId> claims = all(FileKind.CLAIM);
    return claims.isEmpty() ? null : claims.get(claims.size() - 1);
  }

  List<FileId> all(FileKind kind) {
    return files.stream().filter(file -> file.kind() == kind).toList();
  }

  /** The files of one kind that belong to a claim. */
  List<FileId> of(FileId claim, FileKind kind) {
    return all(kind).stream().filter(file -> file.generation() == claim.generation()).toList();
  }

  Optional<Departure> departureOf(FileId claim) {
    return of(claim, FileKind.RELEASE).stream().findFirst().map(Departure::markedBy);
  }

  /** Whether no process has claimed, renewed or stopped since an earlier listing. */
  boolean hasNoNewsSince(ClaimListing earlier) {
    return files.stream()
        .filter(file -> file.kind() != FileKind.STANDBY)
        .allMatch(earlier.files::contains);
  }

  /**
   * A stop outlasts the claims of commands. It also outlasts that of a job until the job's first
   * purge, since a standby may have died between its claim and its look for a stop.
   */
  boolean isStopped(Claim owner) {
    return all(FileKind.STOP).stream()
        .anyMatch(stop -> !owner.isJob() || files.contains(stop.withKind(FileKind.CLAIM)));
  }
}

package dev.strobe.state;

import dev.strobe.state.format.FileId;
import dev.strobe.state.format.Section;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Keeps purges away from what a replica has yet to read, while it has much to read. A job purges a
 * replaced changelog after a second, so without a pin a long rebuild would end too far behind to go
 * on. A replica that keeps up needs no pin, and so writes nothing.
 */
final class ReplicaPin {
  /** About as many bytes as take as long to replay as a request to storage takes. */
  private static final long REQUEST_BYTES = 16 << 10;

  private static final long RENEWAL_MILLIS = 10_000;
  private static final long LINGER_MILLIS = 3_000;

  private final CheckpointFiles files;
  private volatile long thresholdBytes = 1 << 20;
  private List<StoreVersion> versions = List.of();
  private @Nullable FileId reached;
  private long bytes;
  private @Nullable String path;
  private @Nullable List<StoreVersion> pinned;
  private long placedAt;
  private long neededAt;

  ReplicaPin(CheckpointFiles files) {
    this.files = files;
  }

  void setThreshold(long newThresholdBytes) {
    thresholdBytes = newThresholdBytes;
  }

  /** The replica sets out for these versions. */
  void begin(List<StoreVersion> next) {
    versions = next;
    bytes = 0;
  }

  void reading(Section section) {
    bytes += costOf(section);
    keep();
  }

  /** An earlier pin keeps later changelogs, but not later snapshots. */
  void rebuilding(List<StoreVersion> sources) {
    long cost =
        sources.stream().flatMap(StoreVersion::sections).mapToLong(ReplicaPin::costOf).sum();
    if (cost > thresholdBytes) {
      bytes += cost;
      if (!versions.equals(pinned)) {
        place();
      }
    }
  }

  void keep() {
    if (bytes > thresholdBytes && (pinned == null || now() - placedAt >= RENEWAL_MILLIS)) {
      place();
    }
  }

  /** Also after a failure, so that a replica which is stuck does not keep ever more changelogs. */
  void end() {
    reached = newestFile();
    if (bytes > thresholdBytes) {
      neededAt = now();
    } else if (now() - neededAt >= LINGER_MILLIS) {
      remove(files);
    }
  }

  /** The replica's own access to storage may have been closed, so the caller gives one. */
  void remove(CheckpointFiles through) {
    Pins.remove(path, through);
    path = null;
    pinned = null;
  }

  private void place() {
    String earlier = path;
    path = Pins.placeForReplica(versions, reached == null ? newestFile() : reached, files);
    pinned = versions;
    placedAt = now();
    Pins.remove(earlier, files);
  }

  /** The changelogs of later commits are all newer than this. */
  private FileId newestFile() {
    return versions.stream()
        .flatMap(StoreVersion::files)
        .max(FileId.OLDEST_FIRST)
        .orElse(CommitRecord.NONE);
  }

  private long now() {
    return files.sleeper().ticks();
  }

  private static long costOf(Section section) {
    return REQUEST_BYTES + section.length();
  }
}

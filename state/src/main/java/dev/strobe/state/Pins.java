package dev.strobe.state;

import dev.strobe.state.format.FileId;
import dev.strobe.state.format.FileKind;
import java.nio.file.AccessDeniedException;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Manages pins, the files with which readers keep a commit's data from being purged. A pin is a
 * copy of the commit's record. Its name is a random number, and the time at which it expires in
 * case its reader has died.
 *
 * <p>A reader places its pin and then checks that the record exists. A purge deletes records and
 * then lists the pins. So if the reader finds the record, any purge of that commit sees the pin.
 *
 * <p>A replica's pin also keeps the changelogs of later commits, which the replica needs next. Its
 * record has no name, and in place of a parent it gives the file after which all changelogs stay.
 */
final class Pins {
  private static final Logger LOG = LoggerFactory.getLogger(Pins.class);
  private static final Duration LEASE = Duration.ofHours(6);

  /** Short, because what a dead replica's pin keeps grows with every commit. */
  private static final Duration REPLICA_LEASE = Duration.ofMinutes(5);

  private Pins() {}

  /** Returns the pin's path, or null if this process may only read. */
  static @Nullable String place(CommitRecord record, CheckpointFiles files) {
    return place(record, LEASE, files);
  }

  /** Keeps the versions' files, and every changelog that is newer than {@code after}. */
  static @Nullable String placeForReplica(
      List<StoreVersion> versions, FileId after, CheckpointFiles files) {
    Commit commit = new Commit(0, versions, new byte[0]);
    CommitRecord record = new CommitRecord(CommitRecord.NONE, after, CommitRecord.NONE, 0, commit);
    return place(record, REPLICA_LEASE, files);
  }

  private static @Nullable String place(
      CommitRecord record, Duration lease, CheckpointFiles files) {
    FileId pin =
        new FileId(
            FileKind.PIN,
            ThreadLocalRandom.current().nextLong(1L << 56),
            System.currentTimeMillis() + lease.toMillis());
    try {
      files.withoutRetries().write(pin, List.of(record));
      return pin.path();
    } catch (CheckpointException e) {
      LOG.warn(
          "Reading without a pin, so a running job may purge the commit meanwhile. {}",
          e.getMessage());
      return null;
    }
  }

  /** Deletes the pins that have expired, and returns the files that the others need. */
  static Set<FileId> neededFiles(CheckpointFiles files) {
    try {
      return readAll(files);
    } catch (CheckpointException e) {
      // That pin's reader gets a clear error. Putting off the purge instead would fill the disk.
      if (e.getCause() instanceof AccessDeniedException) {
        LOG.debug("Purging without regard to pins that this user may not read", e);
        return Set.of();
      }
      throw e;
    }
  }

  private static Set<FileId> readAll(CheckpointFiles files) {
    Set<FileId> needed = new HashSet<>();
    for (String path : files.list(FileKind.PIN.folder())) {
      FileId pin = FileId.parse(path).orElse(null);
      if (pin != null && pin.number() < System.currentTimeMillis()) {
        remove(path, files);
      } else if (pin != null && !FileId.isTemporary(path)) {
        CommitRecord.readIfIntact(pin, files)
            .ifPresent(record -> addFilesOf(record, files, needed));
      }
    }
    return needed;
  }

  /** Whether the path is a replica's pin, or a pin that has just been removed. */
  static boolean holdsNoMetadata(String path, CheckpointFiles files) {
    FileId pin = FileId.parse(path).filter(file -> file.kind() == FileKind.PIN).orElse(null);
    return pin != null
        && CommitRecord.readIfIntact(pin, files)
            .map(Pins::isReplicas)
            .orElseGet(() -> !files.list(FileKind.PIN.folder()).contains(path));
  }

  private static boolean isReplicas(CommitRecord pin) {
    return pin.file().equals(CommitRecord.NONE);
  }

  private static void addFilesOf(CommitRecord pin, CheckpointFiles files, Set<FileId> needed) {
    pin.files().forEach(needed::add);
    if (isReplicas(pin)) {
      files.list(FileKind.CHANGELOG).stream()
          .filter(pin.parent()::isOlderThan)
          .forEach(needed::add);
    }
  }

  /** A pin that stays, perhaps because it is another user's, only takes space until it expires. */
  static void remove(@Nullable String path, CheckpointFiles files) {
    try {
      if (path != null) {
        files.withoutRetries().delete(path);
      }
    } catch (CheckpointException e) {
      LOG.debug("The pin {} stays", path, e);
    }
  }
}

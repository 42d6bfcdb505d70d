package dev.strobe.state;

import dev.strobe.state.format.Content;
import dev.strobe.state.format.FileId;
import dev.strobe.state.format.FileKind;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * The files of saved failures. No commit names them, so a purge leaves them alone and a savepoint
 * does not copy them. Instead, each new one displaces the oldest.
 */
public final class FailureFiles {
  static final int KEPT = 20;

  /** A saved failure, and the location that holds it, which need not be a checkpoint. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  public record Found(String location, String name, byte[] payload) {}

  private final CheckpointFiles files;

  FailureFiles(CheckpointFiles files) {
    // A job that has failed must not wait minutes for storage before it says so.
    this.files = files.withoutRetries();
  }

  /** Saves a failure of a job that has no checkpoint, in the user's {@code ~/.strobe}. */
  static String saveInHome(byte[] payload) {
    Path home = Path.of(System.getProperty("user.home"));
    if (!home.isAbsolute()) {
      throw new CheckpointException("This user has no home folder. Set -Duser.home.", null);
    }
    CheckpointFiles files =
        CheckpointFiles.open(CheckpointStorage.inFolder(home.resolve(".strobe")), Duration.ZERO);
    try {
      // The user's jobs share the folder, so the time stands in for a number that one gives out.
      FileId file = new FileId(FileKind.FAILURE, 0, System.currentTimeMillis());
      while (files.writeIfAbsent(file, contentOf(payload)).isEmpty()) {
        file = new FileId(FileKind.FAILURE, 0, file.number() + 1);
      }
      return new FailureFiles(files).displaceOlder(file);
    } finally {
      files.storage().close();
    }
  }

  /** Whether the path or URI is that of a saved failure, by its form alone. */
  public static boolean isFile(String path) {
    return path.endsWith(".failure");
  }

  /**
   * Reads the saved failure at a path or URI, or the newest one of a checkpoint. A file on a local
   * disk may have been moved and renamed.
   *
   * @throws IllegalArgumentException if there is none
   */
  public static Found read(String path) {
    int nameAt = path.lastIndexOf('/') + 1;
    String folder = path.substring(0, nameAt);
    String name = path.substring(nameAt);
    String inCheckpoint = FileKind.FAILURE.folder() + "/";
    if (!isFile(path)) {
      return read(path, Optional.empty());
    } else if (("/" + folder).endsWith("/" + inCheckpoint)) {
      String location = folder.substring(0, folder.length() - inCheckpoint.length());
      return read(location.isEmpty() ? "." : location, Optional.of(inCheckpoint + name));
    }
    return read(folder.isEmpty() ? "." : folder, Optional.of(name));
  }

  private static Found read(String location, Optional<String> chosen) {
    try (CheckpointReader reader = CheckpointReader.open(location)) {
      CheckpointFiles files = reader.files();
      String path =
          chosen
              .or(
                  () ->
                      files.list(FileKind.FAILURE).stream()
                          .max(FileId.OLDEST_FIRST)
                          .map(FileId::path))
              .orElseThrow(
                  () ->
                      new IllegalArgumentException(
                          "There is no saved failure at %s. Give the file that the job's error names, whose name ends in .failure, or the job's --checkpointLocation."
                              .formatted(files.location())));
      return new Found(
          location, files.describe(path), files.readOnlySection(FileKind.FAILURE, path));
    }
  }

  /** Returns the file's path or URI. */
  String save(FileId file, byte[] payload) {
    files.write(file, contentOf(payload));
    return displaceOlder(file);
  }

  /** Returns how many it has deleted. A file that cannot be read is deleted too. */
  int deleteIf(Predicate<byte[]> unwanted) {
    int deleted = 0;
    for (String path : files.list(FileKind.FAILURE.folder())) {
      if (FileId.parse(path).isPresent() && (FileId.isTemporary(path) || matches(path, unwanted))) {
        files.delete(path);
        deleted++;
      }
    }
    return deleted;
  }

  boolean matches(String path, Predicate<byte[]> test) {
    try {
      return test.test(files.readOnlySection(FileKind.FAILURE, path));
    } catch (CheckpointException e) {
      if (!e.isDamage()) {
        throw e;
      }
      return true;
    }
  }

  /** Deletes only older files, so an owner that was replaced cannot delete its successor's. */
  private String displaceOlder(FileId newest) {
    List<FileId> older =
        files.list(FileKind.FAILURE).stream().filter(file -> file.isOlderThan(newest)).toList();
    if (older.size() >= KEPT) {
      FileId oldestKept = older.get(older.size() - KEPT + 1);
      for (String path : files.list(FileKind.FAILURE.folder())) {
        if (FileId.parse(path).orElse(newest).isOlderThan(oldestKept)) {
          files.delete(path);
        }
      }
    }
    return files.describe(newest.path());
  }

  private static List<Content> contentOf(byte[] payload) {
    return List.of(out -> out.write(payload));
  }
}

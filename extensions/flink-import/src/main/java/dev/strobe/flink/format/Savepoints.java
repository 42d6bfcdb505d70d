package dev.strobe.flink.format;

import dev.strobe.state.CheckpointStorage;
import java.util.List;

/** Opens Flink's savepoints. */
public final class Savepoints {
  private record Opened(List<SavedOperator> operators, CheckpointStorage storage)
      implements Savepoint {
    @Override
    public void close() {
      storage.close();
    }
  }

  private Savepoints() {}

  /**
   * Reads the metadata and each state file's header, and checks the size of each file.
   *
   * @param location the path or URI of the savepoint's folder, or of its file {@code _metadata}
   * @throws SavepointException if it is missing, damaged or not canonical
   */
  public static Savepoint open(String location) {
    return open(storageAt(location));
  }

  static Savepoint open(CheckpointStorage storage) {
    try {
      List<SavedOperator> operators =
          Metadata.read(new SavepointFolder(storage)).stream()
              .<SavedOperator>map(StoredOperator::new)
              .toList();
      return new Opened(operators, storage);
    } catch (RuntimeException e) {
      storage.close();
      throw e;
    }
  }

  /** One spelling of the folder, for the several that Flink accepts. */
  public static String folderOf(String location) {
    String folder =
        location
            .replaceFirst("(?<=[^/:])/+$", "")
            .replaceFirst("^_metadata$", ".")
            .replaceFirst("(?<=.)/_metadata$", "")
            .replaceFirst("(?i)^s3[anp]://", "s3://");
    // Flink prints URIs without escapes.
    return folder.matches("(?s)\\w{2,}:/.*") ? folder.replace(" ", "%20") : folder;
  }

  private static CheckpointStorage storageAt(String location) {
    try {
      return CheckpointStorage.toRead(folderOf(location));
    } catch (IllegalArgumentException e) {
      String message = String.valueOf(e.getMessage());
      String subject = "The checkpoint location";
      throw new SavepointException(
          message.startsWith(subject)
              ? "The savepoint's path" + message.substring(subject.length())
              : "The savepoint's path is not valid: " + message,
          e);
    }
  }
}

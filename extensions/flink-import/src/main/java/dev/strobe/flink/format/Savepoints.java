package dev.strobe.flink.format;

import dev.strobe.state.CheckpointStorage;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import org.apache.beam.vendor.guava.v32_1_2_jre.com.google.common.hash.Funnels;
import org.apache.beam.vendor.guava.v32_1_2_jre.com.google.common.hash.Hasher;
import org.apache.beam.vendor.guava.v32_1_2_jre.com.google.common.hash.Hashing;

/** Opens Flink's savepoints. */
public final class Savepoints {
  private record Opened(
      List<SavedOperator> operators,
      boolean isOfDrainedJob,
      SavepointFolder folder,
      CheckpointStorage storage)
      implements Savepoint {
    @Override
    public String digest() {
      Hasher hasher = Hashing.sha256().newHasher();
      try (InputStream in = folder.read(folder.metadata())) {
        in.transferTo(Funnels.asOutputStream(hasher));
      } catch (IOException e) {
        throw folder.unreadable(SavepointFolder.METADATA, e);
      }
      return hasher.hash().toString();
    }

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
      SavepointFolder folder = new SavepointFolder(storage);
      Metadata.Contents contents = Metadata.read(folder);
      List<SavedOperator> operators =
          contents.operators().stream().<SavedOperator>map(StoredOperator::new).toList();
      return new Opened(operators, contents.isOfDrainedJob(), folder, storage);
    } catch (RuntimeException e) {
      storage.close();
      throw e;
    }
  }

  /** Whether the location has the file that Flink writes last, be it sound or not. */
  public static boolean isAt(String location) {
    try (CheckpointStorage storage = storageAt(location)) {
      return storage.size(SavepointFolder.METADATA) >= 0;
    } catch (IOException | SavepointException e) {
      return false;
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

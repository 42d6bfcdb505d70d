package dev.strobe.state;

import dev.strobe.state.format.Content;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/**
 * The file system or object store that holds a checkpoint. Paths are relative, as in {@code
 * commits/name}. Thread-safe.
 *
 * <p>A listing must show every file whose {@link #create} has returned, in any process, and a
 * listing of a few files must be made at one instant or in the order of their names: ownership
 * depends on both. An {@link IOException} counts as transient and is retried, except for {@link
 * NoSuchFileException}, {@link NotDirectoryException} and {@link AccessDeniedException}.
 */
public interface CheckpointStorage extends AutoCloseable {
  /** Storage in a folder of a file system, which is created if it is missing. */
  static CheckpointStorage inFolder(Path folder) {
    return FolderStorage.open(folder);
  }

  /**
   * Storage at a path or URI, for reading. Opening it creates nothing.
   *
   * @throws IllegalArgumentException if the location is unusable
   */
  static CheckpointStorage toRead(String location) {
    return Locations.storageToReadAt(location);
  }

  /** How messages name this storage, and how another process opens it. */
  String location();

  /** The system properties with which another process finds the same server. */
  default Map<String, String> properties() {
    return Map.of();
  }

  /** Whether {@link #create} must be tested, since the server may overwrite an existing file. */
  default boolean mayOverwrite() {
    return false;
  }

  /** Whether each request costs money, as on an object store, so that commits should be rare. */
  default boolean chargesByRequest() {
    return false;
  }

  /**
   * Called when a process has made its claim, and before it writes any state. It closes the
   * checkpoint to other users, and frees what older generations left that no listing shows. A
   * failure is logged, and the job goes on.
   */
  default void takeOver(long generation) throws IOException {}

  /**
   * Creates a file if it is absent, atomically with its content, and returns once it is durable.
   *
   * <p>After a failure the file is either whole or absent, and may still appear later. An attempt
   * may leave a temporary file named {@code <path>.<letters and digits>.tmp}, which is purged.
   *
   * @throws FileAlreadyExistsException if the file exists, in which case it is durable too
   */
  void create(String path, Content content) throws IOException;

  /**
   * Creates a file of which only the name matters. It need be neither atomic nor durable, so a disk
   * that is slow to sync does not delay it.
   *
   * @throws FileAlreadyExistsException if the file exists
   */
  default void createUnsynced(String path, Content content) throws IOException {
    create(path, content);
  }

  /**
   * Opens a file. The stream's {@code skip} should seek, since readers pick out single sections.
   *
   * @throws NoSuchFileException if it is absent
   */
  InputStream read(String path) throws IOException;

  /** Opens a file at an offset, for a caller that reads no more than the length, which is not 0. */
  default InputStream read(String path, long offset, long length) throws IOException {
    InputStream in = read(path);
    try {
      in.skipNBytes(offset);
      return in;
    } catch (IOException e) {
      in.close();
      throw e;
    }
  }

  /**
   * The size of a file in bytes.
   *
   * @throws NoSuchFileException if it is absent
   */
  default long size(String path) throws IOException {
    try (InputStream in = read(path)) {
      return in.transferTo(OutputStream.nullOutputStream());
    }
  }

  /** The names of the files and folders directly in a folder, if it exists. The root is "". */
  List<String> list(String folder) throws IOException;

  /** Deletes a file if it exists. */
  void delete(String path) throws IOException;

  @Override
  default void close() {}
}

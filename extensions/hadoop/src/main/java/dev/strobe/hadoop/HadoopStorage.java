package dev.strobe.hadoop;

import dev.strobe.state.CheckpointStorage;
import dev.strobe.state.format.Content;
import dev.strobe.state.format.FileKind;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Stream;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.ParentNotDirectoryException;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.FsAction;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.security.AccessControlException;

/**
 * Checkpoint storage in a folder of a Hadoop file system. Each file is written under a temporary
 * name, and renamed if its final name is free.
 */
record HadoopStorage(FileSystem files, Path root, Map<String, String> properties)
    implements CheckpointStorage {
  private interface Operation<T> {
    T run() throws IOException;
  }

  @Override
  public String location() {
    return root.toUri().toString();
  }

  /** Hadoop leaves it to each file system what a rename onto a file does. */
  @Override
  public boolean mayOverwrite() {
    return true;
  }

  /** Of the supported file systems, only Azure's is a cloud service that bills requests. */
  @Override
  public boolean chargesByRequest() {
    return List.of("abfs", "abfss").contains(root.toUri().getScheme());
  }

  /**
   * Closes the folders to other users. Hadoop's umask lets no group write, so a location that its
   * group may write to was meant to be shared, and stays open to its group.
   */
  @Override
  public void takeOver(long generation) throws IOException {
    boolean shared = files.getFileStatus(root).getPermission().getGroupAction() == FsAction.ALL;
    FsPermission access =
        new FsPermission(FsAction.ALL, shared ? FsAction.ALL : FsAction.NONE, FsAction.NONE);
    boolean rootIsPrivate = apply(access, root);
    boolean foldersArePrivate = true;
    for (String name : Stream.of(FileKind.values()).map(FileKind::folder).distinct().toList()) {
      Path folder = new Path(root, name);
      foldersArePrivate &= files.mkdirs(folder, access) && apply(access, folder);
    }
    if (!rootIsPrivate && !foldersArePrivate) {
      throw new IOException(
          "Its permissions cannot be changed, so other users may be able to read the job's state.");
    }
  }

  /** Returns false on failure: only a folder's owner may do this, and not on every file system. */
  private boolean apply(FsPermission access, Path folder) {
    try {
      if (!files.getFileStatus(folder).getPermission().equals(access)) {
        files.setPermission(folder, access);
      }
      return true;
    } catch (IOException | UnsupportedOperationException e) {
      return false;
    }
  }

  @Override
  public void create(String path, Content content) throws IOException {
    Path file = new Path(root, path);
    Path temporary =
        file.suffix("." + Long.toHexString(ThreadLocalRandom.current().nextLong()) + ".tmp");
    boolean created =
        translating(
            path,
            () -> {
              try (FSDataOutputStream out = files.create(temporary, /* overwrite= */ false)) {
                content.writeTo(out);
                out.hsync();
              }
              return rename(temporary, file);
            });
    if (!created) {
      files.delete(temporary, /* recursive= */ false);
      throw files.exists(file)
          ? new FileAlreadyExistsException(path)
          : new IOException("Cannot rename " + temporary);
    }
  }

  private boolean rename(Path from, Path to) throws IOException {
    try {
      return files.rename(from, to);
    } catch (org.apache.hadoop.fs.FileAlreadyExistsException e) {
      return false;
    }
  }

  @Override
  public InputStream read(String path) throws IOException {
    return translating(path, () -> files.open(new Path(root, path)));
  }

  @Override
  public long size(String path) throws IOException {
    return translating(path, () -> files.getFileStatus(new Path(root, path)).getLen());
  }

  @Override
  public List<String> list(String folder) throws IOException {
    try {
      return translating(
          folder,
          () ->
              Arrays.stream(files.listStatus(folder.isEmpty() ? root : new Path(root, folder)))
                  .map(status -> status.getPath().getName())
                  .toList());
    } catch (NoSuchFileException e) {
      return List.of();
    }
  }

  @Override
  public void delete(String path) throws IOException {
    boolean unused =
        translating(path, () -> files.delete(new Path(root, path), /* recursive= */ false));
  }

  @Override
  public void close() {
    try {
      files.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static <T> T translating(String path, Operation<T> operation) throws IOException {
    try {
      return operation.run();
    } catch (FileNotFoundException e) {
      throw new NoSuchFileException(path, null, e.getMessage());
    } catch (AccessControlException e) {
      throw new AccessDeniedException(path, null, e.getMessage());
    } catch (ParentNotDirectoryException e) {
      throw new NotDirectoryException(path);
    }
  }
}

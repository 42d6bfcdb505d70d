package dev.strobe.state;

import static java.util.Objects.requireNonNull;

import dev.strobe.state.format.Content;
import dev.strobe.state.format.FileKind;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;

/** Checkpoint storage in a folder of a local or mounted file system. */
final class FolderStorage implements CheckpointStorage {
  /** Windows cannot open a folder, and so cannot sync one. */
  private static final boolean SYNCS_FOLDERS =
      !System.getProperty("os.name", "").startsWith("Windows");

  private final Path root;
  private final Map<Path, FolderAccess> durableFolders = new ConcurrentHashMap<>();

  private FolderStorage(Path root) {
    this.root = root;
  }

  /** Creates nothing. A missing folder counts as empty. */
  static FolderStorage toRead(Path folder) {
    return new FolderStorage(refuseFile(folder));
  }

  private static Path refuseFile(Path folder) {
    Path root = folder.toAbsolutePath();
    if (Files.exists(root) && !Files.isDirectory(root)) {
      throw Locations.refusal(root, "is a file, not a folder", "Give a folder");
    }
    return root;
  }

  static FolderStorage open(Path folder) {
    Path root = refuseFile(folder);
    for (Path outer = root.normalize().getParent(); outer != null; outer = outer.getParent()) {
      if (Files.isDirectory(outer.resolve(FileKind.CLAIM.folder()))
          && Files.isDirectory(outer.resolve(FileKind.RECEIPT.folder()))) {
        throw Locations.refusal(
            root, "is inside the checkpoint at " + outer, "Choose a folder beside it");
      }
    }
    String remedy = "Choose a folder that this user may write to";
    try {
      createFolders(root);
    } catch (IOException e) {
      throw Locations.refusal(root, "cannot be created (" + reasonOf(e) + ")", remedy);
    }
    if (!Files.isWritable(root)) {
      throw Locations.refusal(root, "is not writable", remedy);
    }
    return new FolderStorage(root);
  }

  /** The JDK's message is often only the path. */
  private static String reasonOf(IOException e) {
    if (e instanceof AccessDeniedException) {
      return "permission denied for " + e.getMessage();
    }
    if (e instanceof FileAlreadyExistsException) {
      return e.getMessage() + " is a file";
    }
    return e instanceof NoSuchFileException
        ? "the file system takes no folder at " + e.getMessage()
        : String.valueOf(e.getMessage());
  }

  @Override
  public String location() {
    return root.toString();
  }

  @Override
  public void takeOver(long generation) throws IOException {
    FolderAccess access = FolderAccess.of(root);
    boolean rootIsPrivate = access.applyTo(root);
    // Otherwise the first reader, who may be another user, would create the folder of pins.
    Files.createDirectories(root.resolve(FileKind.PIN.folder()));
    boolean foldersArePrivate = true;
    for (FileKind kind : FileKind.values()) {
      Path folder = root.resolve(kind.folder());
      foldersArePrivate &= Files.notExists(folder) || access.applyTo(folder);
    }
    if (!rootIsPrivate && !foldersArePrivate) {
      throw new IOException(
          "Its permissions cannot be changed, so other users may be able to read the job's state.");
    }
  }

  @Override
  public void create(String path, Content content) throws IOException {
    Path file = root.resolve(path);
    Path folder = requireNonNull(file.getParent());
    // The job must be able to read every reader's pin, so only the job restricts that folder.
    boolean isPin = folder.endsWith(FileKind.PIN.folder());
    FolderAccess access = durableFolders.get(folder);
    if (access == null) {
      Files.createDirectories(folder);
      access = isPin ? FolderAccess.INHERITED : FolderAccess.of(root);
      boolean unused = access.applyTo(folder);
      sync(root);
      durableFolders.put(folder, access);
    }
    String attempt = Long.toHexString(ThreadLocalRandom.current().nextLong());
    Path temporary = root.resolve(path + "." + attempt + ".tmp");
    boolean created;
    try {
      write(temporary, content, access, /* syncs= */ true);
      created = publish(temporary, file);
    } finally {
      Files.deleteIfExists(temporary);
    }
    // Sync even if the file existed: an earlier attempt may have failed at this very step.
    sync(folder);
    if (!created) {
      throw new FileAlreadyExistsException(file.toString());
    }
  }

  @Override
  public void createUnsynced(String path, Content content) throws IOException {
    write(root.resolve(path), content, FolderAccess.of(root), /* syncs= */ false);
  }

  @Override
  public InputStream read(String path) throws IOException {
    return Files.newInputStream(root.resolve(path));
  }

  @Override
  public long size(String path) throws IOException {
    return Files.size(root.resolve(path));
  }

  @Override
  public List<String> list(String folder) throws IOException {
    List<String> names = new ArrayList<>();
    try (DirectoryStream<Path> children = Files.newDirectoryStream(root.resolve(folder))) {
      children.forEach(child -> names.add(String.valueOf(child.getFileName())));
    } catch (NoSuchFileException e) {
      return List.of();
    } catch (DirectoryIteratorException e) {
      throw new IOException(e.getMessage(), e);
    }
    return names;
  }

  @Override
  public void delete(String path) throws IOException {
    Files.deleteIfExists(root.resolve(path));
  }

  private static void write(Path file, Content content, FolderAccess access, boolean syncs)
      throws IOException {
    try (FileChannel channel =
        FileChannel.open(
            file,
            Set.of(StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE),
            access.ofNewFile())) {
      OutputStream out = new BufferedOutputStream(Channels.newOutputStream(channel), 1 << 16);
      content.writeTo(out);
      out.flush();
      if (syncs) {
        channel.force(false);
      }
    }
  }

  /** Gives a finished file its name, unless that is taken. A link does so atomically. */
  private static boolean publish(Path temporary, Path file) throws IOException {
    try {
      Files.createLink(file, temporary);
      return true;
    } catch (FileAlreadyExistsException e) {
      return false;
    } catch (UnsupportedOperationException | FileSystemException e) {
      return moveIfAbsent(temporary, file);
    }
  }

  /**
   * For file systems without hard links. The check and the rename are two steps, so a lock file
   * keeps rivals out between them. The lock's holder may have died, so an existing lock counts as
   * the name being taken.
   */
  static boolean moveIfAbsent(Path temporary, Path file) throws IOException {
    try {
      Path lock = Files.createFile(file.resolveSibling(file.getFileName() + ".lock.tmp"));
      try {
        Files.move(temporary, file);
        return true;
      } finally {
        Files.deleteIfExists(lock);
      }
    } catch (FileAlreadyExistsException e) {
      return false;
    }
  }

  private static void createFolders(Path folder) throws IOException {
    Path parent = folder.getParent();
    if (parent != null && !Files.isDirectory(folder)) {
      createFolders(parent);
      Files.createDirectories(folder);
      sync(parent);
    }
  }

  private static void sync(Path folder) throws IOException {
    if (SYNCS_FOLDERS) {
      try (FileChannel channel = FileChannel.open(folder, StandardOpenOption.READ)) {
        channel.force(true);
      }
    }
  }
}

package dev.strobe.state;

import static java.util.Objects.requireNonNull;

import dev.strobe.state.format.Content;
import dev.strobe.state.format.DamagedFileException;
import dev.strobe.state.format.FileFormat;
import dev.strobe.state.format.FileId;
import dev.strobe.state.format.FileKind;
import dev.strobe.state.format.Section;
import dev.strobe.state.format.SectionInput;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads and writes checkpoint files, adding framing, checksums, retries and clear errors. */
record CheckpointFiles(
    CheckpointStorage storage, CheckpointSettings.Sleeper sleeper, Duration retryTimeout) {
  private static final Logger LOG = LoggerFactory.getLogger(CheckpointFiles.class);
  private static final long FIRST_PAUSE_MILLIS = 20;
  private static final long LONGEST_PAUSE_MILLIS = 5_000;

  /** Consumes a section. It is called again from the start if storage fails halfway. */
  interface SectionReader {
    void read(SectionInput in) throws IOException;
  }

  private interface Operation<T> {
    T attempt() throws IOException;
  }

  /** For a process that does not own the checkpoint, and so has the default settings. */
  static CheckpointFiles open(CheckpointStorage storage, Duration retryTimeout) {
    CheckpointSettings settings = CheckpointSettings.defaults();
    return new CheckpointFiles(
        new TimeLimitedStorage(storage, settings.storageTimeout()),
        settings.sleeper(),
        retryTimeout);
  }

  /** Returns a variant that fails fast, for work that is not worth waiting for. */
  CheckpointFiles withoutRetries() {
    return new CheckpointFiles(
        storage instanceof TimeLimitedStorage limited ? limited.withShortLimit() : storage,
        sleeper,
        Duration.ZERO);
  }

  String location() {
    return storage.location();
  }

  String describe(String path) {
    return location().endsWith("/") ? location() + path : location() + "/" + path;
  }

  /** Makes a file durable under a name that only this process uses. */
  List<Section> write(FileId file, List<? extends Content> payloads) {
    return writeIfAbsent(file, payloads)
        .orElseThrow(() -> failure(file, "exists with content that this process did not write"));
  }

  /** Makes a file durable, or returns nothing if its name is taken by other content. */
  Optional<List<Section>> writeIfAbsent(FileId file, List<? extends Content> payloads) {
    AtomicReference<List<Section>> written = new AtomicReference<>(List.of());
    return retry(
        "write",
        file.path(),
        () -> {
          boolean created = create(file, out -> written.set(FileFormat.write(file, payloads, out)));
          List<Section> sections = requireNonNull(written.get());
          // An attempt that timed out may have succeeded, so read an existing file back.
          return created || areStored(sections) ? Optional.of(sections) : Optional.empty();
        });
  }

  /** Makes a file with an empty payload, unless it exists. A crash may lose it. */
  void signal(FileId file) {
    retry(
        "write",
        file.path(),
        () -> {
          try {
            storage.createUnsynced(
                file.path(), out -> FileFormat.write(file, List.<Content>of(none -> {}), out));
            return true;
          } catch (FileAlreadyExistsException e) {
            return false;
          }
        });
  }

  /** Tests whether storage lets an existing file be created again. Pass that file's payloads. */
  boolean overwrites(FileId file, List<? extends Content> payloads) {
    Content content = out -> FileFormat.write(file, payloads, out);
    return storage.mayOverwrite() && retry("write", file.path(), () -> create(file, content));
  }

  private boolean create(FileId file, Content content) throws IOException {
    try {
      storage.create(file.path(), content);
      return true;
    } catch (FileAlreadyExistsException e) {
      return false;
    }
  }

  void read(Section section, SectionReader reader) {
    retry("read", section.file().path(), () -> readOnce(section, reader));
  }

  /** The first bytes of a file, or all of a shorter one. Nothing is checked yet. */
  byte[] readPrefix(FileId file, int length) {
    return retry(
        "read",
        file.path(),
        () -> {
          try (InputStream in = storage.read(file.path())) {
            // The other overload would ask storage for a few kilobytes at a time.
            byte[] bytes = new byte[length];
            return Arrays.copyOf(bytes, in.readNBytes(bytes, 0, length));
          }
        });
  }

  /** Reads and checks a section that lies within the prefix of its file. */
  void read(Section section, byte[] prefix, SectionReader reader) {
    retry(
        "read",
        section.file().path(),
        () -> readFrom(new ByteArrayInputStream(prefix), section, reader));
  }

  byte[] readOnlySection(FileId file) {
    return readOnlySection(file.kind(), file.path());
  }

  byte[] readOnlySection(FileKind kind, String path) {
    return retry(
        "read",
        path,
        () -> {
          try (InputStream in = storage.read(path)) {
            return FileFormat.readOnlySection(kind, in);
          }
        });
  }

  /** The paths of everything directly in a folder, sorted so that runs repeat exactly. */
  List<String> list(String folder) {
    String prefix = folder.isEmpty() ? "" : folder + "/";
    return retry("list", folder, () -> storage.list(folder)).stream()
        .map(name -> prefix + name)
        .sorted()
        .toList();
  }

  /** The finished files of one kind, oldest first. */
  List<FileId> list(FileKind kind) {
    return list(kind.folder()).stream()
        .filter(path -> !FileId.isTemporary(path))
        .flatMap(path -> FileId.parse(path).stream())
        .filter(file -> file.kind() == kind)
        .sorted(FileId.OLDEST_FIRST)
        .toList();
  }

  void delete(String path) {
    retry(
        "delete",
        path,
        () -> {
          storage.delete(path);
          return path;
        });
  }

  CheckpointException failure(FileId file, String problem) {
    return damage(file.path(), problem, null);
  }

  private CheckpointException damage(
      String path, @Nullable String problem, @Nullable Throwable cause) {
    return new CheckpointException(
        "The checkpoint file " + describe(path) + " " + problem + ".", cause, path);
  }

  private boolean areStored(List<Section> sections) throws IOException {
    try {
      for (Section section : sections) {
        readOnce(section, in -> {});
      }
      return !sections.isEmpty();
    } catch (DamagedFileException | NoSuchFileException e) {
      // A file that is gone again was a rival's claim, which a later owner has purged.
      return false;
    }
  }

  private Section readOnce(Section section, SectionReader reader) throws IOException {
    try (InputStream in = storage.read(section.file().path())) {
      return readFrom(in, section, reader);
    }
  }

  private static Section readFrom(InputStream file, Section section, SectionReader reader)
      throws IOException {
    SectionInput input = new SectionInput(section, file);
    reader.read(input);
    input.finish();
    return section;
  }

  private <T> T retry(String verb, String path, Operation<T> operation) {
    long pause = FIRST_PAUSE_MILLIS;
    long waited = 0;
    try {
      while (!Thread.currentThread().isInterrupted()) {
        long start = sleeper.ticks();
        try {
          return operation.attempt();
        } catch (DamagedFileException e) {
          throw damage(path, e.getMessage(), e);
        } catch (IOException e) {
          if (Thread.currentThread().isInterrupted()) {
            break;
          }
          if (e instanceof NoSuchFileException && verb.equals("read")) {
            throw damage(path, "is missing", e);
          }
          waited += sleeper.ticks() - start;
          if (isPermanent(e) || waited >= retryTimeout.toMillis()) {
            throw new CheckpointException("Cannot " + verb + " " + describe(path) + ": " + e, e);
          }
          LOG.warn("Cannot {} {} ({}). Trying again in {} ms.", verb, describe(path), e, pause);
        }
        sleeper.sleep(pause);
        waited += pause;
        pause = Math.min(2 * pause, LONGEST_PAUSE_MILLIS);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    throw new CheckpointException(
        "Interrupted while trying to " + verb + " " + describe(path), null);
  }

  private static boolean isPermanent(IOException failure) {
    return failure instanceof NoSuchFileException
        || failure instanceof NotDirectoryException
        || failure instanceof AccessDeniedException;
  }
}

package dev.strobe.flink.format;

import dev.strobe.state.CheckpointStorage;
import dev.strobe.state.format.FileKind;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.NoSuchFileException;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The files of a savepoint. Nothing outside its folder is read, and nothing is written. */
final class SavepointFolder {
  static final String METADATA = "_metadata";
  static final String COPY_AGAIN = "Copy the whole savepoint again, or take a new one.";

  /** Small states are inside the metadata, and are not worth a request each. */
  private static final int MAX_CACHED_METADATA = 16 << 20;

  private static final int MAX_LISTED = 10;
  private static final Pattern FILE_NAME = Pattern.compile("\\w[\\w.-]{0,254}");

  private final CheckpointStorage storage;
  private final long metadataSize;
  private final byte @Nullable [] cachedMetadata;

  SavepointFolder(CheckpointStorage storage) {
    this.storage = storage;
    try {
      metadataSize = storage.size(METADATA);
      try (InputStream in = new RangeStream(storage, METADATA, 0, metadataSize)) {
        cachedMetadata = metadataSize > MAX_CACHED_METADATA ? null : in.readAllBytes();
      }
    } catch (NoSuchFileException e) {
      throw new SavepointException(
          "There is no savepoint at %s: %s".formatted(location(), whatIsThere()), e);
    } catch (IOException e) {
      throw unreadable(METADATA, e);
    }
  }

  private String whatIsThere() {
    List<String> names;
    try {
      names = storage.list("");
    } catch (IOException e) {
      throw unreadable(METADATA, e);
    }
    if (names.isEmpty()) {
      return "the folder is missing or empty. Give the path that `flink stop` printed.";
    }
    if (names.contains(FileKind.CLAIM.folder()) || names.contains(FileKind.COMMIT.folder())) {
      return "it holds a checkpoint or savepoint of Strobe's. Start from it with --fromSavepoint,"
          + " since --savepointPath is for Flink's.";
    }
    List<String> inside =
        names.stream().filter(name -> name.matches("(savepoint|chk)-[\\w-]+")).sorted().toList();
    if (inside.isEmpty()) {
      return "it has no file _metadata, which Flink writes last. Give the path that `flink stop`"
          + " printed, or copy the whole savepoint again.";
    }
    return "it is a folder of savepoints. Give one of them: %s%s."
        .formatted(
            String.join(", ", inside.stream().limit(MAX_LISTED).map(this::nameOf).toList()),
            inside.size() > MAX_LISTED ? " and " + (inside.size() - MAX_LISTED) + " more" : "");
  }

  String location() {
    return storage.location();
  }

  String nameOf(String file) {
    return location().replaceFirst("/$", "") + "/" + file;
  }

  Section metadata() {
    return new Section(this, METADATA, 0, metadataSize);
  }

  /** A file that the metadata lists, which must be there with this size. */
  Section file(String name, long size) {
    if (!FILE_NAME.matcher(name).matches()) {
      throw damaged(METADATA, "it lists " + printable(name) + ", which is no file of its folder");
    }
    try {
      long actual = storage.size(name);
      if (actual != size) {
        throw damaged(name, "it has %d bytes, but _metadata says %d".formatted(actual, size));
      }
      return new Section(this, name, 0, size);
    } catch (IOException e) {
      throw unreadable(name, e);
    }
  }

  InputStream read(Section section) {
    return cachedMetadata != null && section.file().equals(METADATA)
        ? new ByteArrayInputStream(cachedMetadata, (int) section.start(), (int) section.length())
        : new RangeStream(storage, section.file(), section.start(), section.length());
  }

  SavepointException damaged(String file, String how) {
    return new SavepointException(
        "The savepoint's file %s is damaged: %s. %s".formatted(nameOf(file), how, COPY_AGAIN),
        null);
  }

  SavepointException unreadable(String file, IOException cause) {
    return new SavepointException(
        cause instanceof NoSuchFileException
            ? ("The savepoint's file %s is missing. Copy all of the savepoint's files into that"
                    + " folder, including any that Flink's entropy injection put elsewhere.")
                .formatted(nameOf(file))
            : "The savepoint's file %s cannot be read (%s). Check that this user may read it."
                .formatted(nameOf(file), cause),
        cause);
  }

  /** Text from a file that may be damaged, made fit for a message. */
  static String printable(String text) {
    return text.substring(0, Math.min(text.length(), 200)).replaceAll("[^ -~]", "?");
  }
}

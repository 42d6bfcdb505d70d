package dev.strobe.flinktests;

import java.io.IOException;
import java.net.URI;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/** {@link StoppedJob}s as archives, so that a test needs no Flink. */
public final class Fixtures {
  static final Path CLASSES =
      Path.of(
          URI.create(
              Fixtures.class.getProtectionDomain().getCodeSource().getLocation().toString()));
  static final Path MODULE = CLASSES.getParent().getParent();
  static final Path FOLDER = MODULE.resolve("src/test/fixtures");

  private Fixtures() {}

  /** Unpacks {@code src/test/fixtures/NAME.zip}, or the archive of an absolute name. */
  public static StoppedJob open(String name) throws IOException {
    Path folder = Trees.temporary();
    try (FileSystem zip = FileSystems.newFileSystem(archive(name))) {
      Trees.copy(zip.getPath("/"), folder);
    }
    return new StoppedJob(folder);
  }

  public static void save(String name, StoppedJob job) throws IOException {
    Files.createDirectories(archive(name).getParent());
    Files.deleteIfExists(archive(name));
    try (FileSystem zip = FileSystems.newFileSystem(archive(name), Map.of("create", true))) {
      Trees.copy(job.folder(), zip.getPath("/"));
    }
  }

  /** The name for an archive in the build's folder. */
  public static String scratch(String name) {
    return MODULE.resolve("target/fixtures").resolve(name).toString();
  }

  private static Path archive(String name) {
    return FOLDER.resolve(name + ".zip");
  }
}

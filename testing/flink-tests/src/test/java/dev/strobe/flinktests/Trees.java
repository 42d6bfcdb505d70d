package dev.strobe.flinktests;

import dev.strobe.localkafka.broker.Folders;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** Folders with all that they hold. */
final class Trees {
  private static Path scratch;

  private Trees() {}

  /** A new folder, which is deleted when the JVM ends. */
  static synchronized Path temporary() throws IOException {
    if (scratch == null) {
      scratch = Files.createTempDirectory("flink-tests-");
      Runtime.getRuntime().addShutdownHook(new Thread(() -> Folders.delete(scratch)));
    }
    return Files.createTempDirectory(scratch, "");
  }

  static List<Path> files(Path folder) throws IOException {
    if (!Files.exists(folder)) {
      return List.of();
    }
    try (Stream<Path> all = Files.walk(folder)) {
      return all.filter(Files::isRegularFile).sorted().toList();
    }
  }

  /** The two may be on different file systems, such as an archive's. */
  static void copy(Path from, Path to) throws IOException {
    for (Path file : files(from)) {
      Path target = to.resolve(from.relativize(file).toString());
      Files.createDirectories(target.getParent());
      Files.copy(file, target);
    }
  }
}

package dev.strobe.examples.testing;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Reads what a job has written. Beam's temporary folders, which a crash leaves, do not count. */
public final class OutputFiles {
  private OutputFiles() {}

  public static List<Path> in(Path folder) {
    if (!Files.exists(folder)) {
      return List.of();
    }
    try (Stream<Path> files = Files.list(folder)) {
      return files.filter(file -> !file.getFileName().toString().startsWith(".")).toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The sorted lines of each file, by the file's name. */
  public static Map<String, List<String>> linesByName(Path folder) throws IOException {
    Map<String, List<String>> lines = new TreeMap<>();
    for (Path file : in(folder)) {
      lines.put(file.getFileName().toString(), Files.readAllLines(file).stream().sorted().toList());
    }
    return lines;
  }
}

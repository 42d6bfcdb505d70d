package dev.strobe.versiontests;

import static org.assertj.core.api.Assertions.assertThat;

import dev.strobe.runner.compat.BeamVersions;
import dev.strobe.testing.InstalledStrobe;
import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Holds Strobe's compiled classes against each supported Beam. */
class LinkageTest {
  /** The modules that use Beam's core or KafkaIO and run on a job's own Beam. */
  private static final List<String> MODULES =
      List.of(
          "execution",
          "operators",
          "translation",
          "runner",
          "connectors/api",
          "connectors/debezium",
          "connectors/delta",
          "connectors/iceberg",
          "connectors/jdbc",
          "connectors/kafka",
          "connectors/kafka-source",
          "connectors/kinesis-source",
          "connectors/pubsub",
          "connectors/sqs-source",
          "connectors/tables",
          "connectors/test-kit",
          "extensions/console",
          "extensions/flink-import",
          "extensions/spark",
          "tools/cli");

  @Test
  void whatAnOlderBeamLacksIsUsedOnlyWhereItIsKnownToBeSafe() throws Exception {
    Set<String> problems = new TreeSet<>();
    for (String version : BeamVersions.SUPPORTED) {
      problems.addAll(problemsOn(version));
    }
    // These concern libraries that the project does not have.
    problems.removeAll(problemsOn(BeamVersions.NEWEST));

    assertThat(problems)
        .as("Do without the member, or use it only where it exists and list it in the file")
        .containsExactlyInAnyOrderElementsOf(
            Files.readAllLines(Path.of("src/test/resources/guarded-uses.txt")).stream()
                .filter(line -> !line.isEmpty() && !line.startsWith("#"))
                .toList());
  }

  @Test
  void aBeamThatIsTooOldDoesNotLink() throws Exception {
    assertThat(problemsOn(BeamProject.TOO_OLD))
        .contains("Element uses WindowedValue")
        .anyMatch(problem -> problem.contains("does not implement"));
  }

  private static Set<String> problemsOn(String version) throws Exception {
    List<URL> urls = new ArrayList<>();
    List<String> classes = new ArrayList<>();
    for (String module : MODULES) {
      Path folder = InstalledStrobe.CHECKOUT.resolve(module + "/target/classes");
      urls.add(folder.toUri().toURL());
      classes.addAll(classesIn(folder));
    }
    for (Path entry : BeamProject.on(version).classPath()) {
      urls.add(entry.toUri().toURL());
    }
    try (URLClassLoader loader =
        new URLClassLoader(urls.toArray(URL[]::new), ClassLoader.getPlatformClassLoader())) {
      return new Linker(loader).problemsOf(classes);
    }
  }

  private static List<String> classesIn(Path folder) throws IOException {
    try (Stream<Path> files = Files.walk(folder)) {
      return files
          .map(file -> folder.relativize(file).toString().replace(File.separatorChar, '/'))
          .filter(name -> name.endsWith(".class"))
          .map(name -> name.substring(0, name.length() - ".class".length()))
          .toList();
    }
  }
}

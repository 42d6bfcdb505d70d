package dev.strobe.versiontests;

import static org.assertj.core.api.Assertions.assertThat;

import dev.strobe.testing.ChildJvm;
import dev.strobe.testing.InstalledStrobe;
import java.io.File;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.platform.console.ConsoleLauncher;

/** Runs the compiled tests of other modules with the libraries of a {@link BeamProject}. */
final class ModuleTests {
  static final List<String> OF_INTERNALS =
      List.of("dev.strobe.runner.BeamInternalsTest", "dev.strobe.kafkasource.KafkaIoInternalsTest");

  private static final List<String> MODULES =
      List.of("runner", "connectors/kafka-source", "validates-runner-tests");
  private static final String TEST_LIBRARY = "(junit|opentest4j|apiguardian|assertj|hamcrest)-.*";

  private ModuleTests() {}

  /** The folders are further parts of the class path, within the checkout. */
  static void assertPass(String version, List<String> classes, String... folders) throws Exception {
    List<Path> classPath = new ArrayList<>(BeamProject.on(version).classPath());
    MODULES.forEach(
        module -> classPath.add(InstalledStrobe.CHECKOUT.resolve(module + "/target/test-classes")));
    Stream.of(folders).map(InstalledStrobe.CHECKOUT::resolve).forEach(classPath::add);
    Stream.of(System.getProperty("java.class.path").split(File.pathSeparator, -1))
        .map(Path::of)
        .filter(jar -> jar.getFileName().toString().matches(TEST_LIBRARY))
        .forEach(classPath::add);
    String[] arguments =
        Stream.concat(
                Stream.of("execute", "--details=summary", "--fail-if-no-tests"),
                classes.stream().map(name -> "--select-class=" + name))
            .toArray(String[]::new);
    try (ChildJvm tests =
        BeamProject.start(classPath, List.of("-ea", ConsoleLauncher.class.getName()), arguments)) {
      assertThat(tests.awaitExit()).as(tests::output).isZero();
    }
  }
}

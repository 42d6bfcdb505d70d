package dev.strobe.validation.differential;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.slf4j.LoggerFactory;

/**
 * Runs scenarios on Beam's direct runner. Its jar embeds unrelocated Beam classes, so it is only
 * ever on the class path of this other JVM, which answers each seed with a line of JSON.
 */
final class DirectRunnerProcess implements AutoCloseable {
  private static final ObjectMapper JSON = new ObjectMapper();

  private final Process process;
  private final PrintStream requests;
  private final BufferedReader answers;
  private final Path log;

  DirectRunnerProcess(Path folder) throws IOException {
    Path jar =
        Path.of(System.getProperty("checkout"), "validates-runner-tests/target/direct-runner.jar");
    assertThat(jar).as("the jar that Maven copies before the tests").exists();
    this.log = folder.resolve("direct-runner.log");
    this.process =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-Dorg.slf4j.simpleLogger.defaultLogLevel=error",
                "-cp",
                System.getProperty("java.class.path") + File.pathSeparator + jar,
                DirectRunnerProcess.class.getName(),
                folder.toString())
            .redirectError(log.toFile())
            .start();
    this.requests = new PrintStream(process.getOutputStream(), true, UTF_8);
    this.answers = process.inputReader(UTF_8);
  }

  public static void main(String[] arguments) throws IOException {
    BufferedReader seeds = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    for (String seed; (seed = seeds.readLine()) != null; ) {
      try {
        Scenario scenario = Scenario.generate(Long.parseLong(seed));
        System.out.println(
            JSON.writeValueAsString(scenario.run(Mode.DIRECT, Path.of(arguments[0]))));
      } catch (RuntimeException | AssertionError e) {
        LoggerFactory.getLogger(DirectRunnerProcess.class).error("Seed {} failed", seed, e);
        System.out.println();
      }
    }
  }

  /** Starts on a seed, and returns at once. */
  void request(long seed) {
    requests.println(seed);
  }

  /** Waits for the facts of the seed that was requested. */
  List<List<String>> answer() throws IOException {
    String line = answers.readLine();
    if (line == null || line.isEmpty()) {
      String logged = Files.readString(log);
      throw new AssertionError(
          "The direct runner failed:\n"
              + logged.substring(Math.max(0, logged.lastIndexOf("[main] ERROR"))));
    }
    return JSON.readValue(line, new TypeReference<>() {});
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }
}

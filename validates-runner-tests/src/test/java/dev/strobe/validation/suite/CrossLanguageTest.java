package dev.strobe.validation.suite;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertAll;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.strobe.validation.support.StrobeOnly;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;
import org.apache.beam.sdk.testing.TestPipeline;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Beam's tests of Java pipelines with Python transforms, on the runner itself and through the job
 * server.
 */
@Tag("own-jvm")
@StrobeOnly("Python workers")
class CrossLanguageTest {
  private static final Pattern NEEDS_THE_INTERNET = Pattern.compile("WithGbek|PythonDependencies");

  private static Process service;

  @BeforeAll
  static void startExpansionService() throws IOException {
    String python = requireNonNullElse(System.getenv("BEAM_PYTHON"), "");
    Assumptions.assumeTrue(
        !python.isEmpty() || "true".equals(System.getenv("CI")), "Beam's Python SDK");
    String checkout = System.getProperty("checkout");
    ProcessBuilder builder =
        new ProcessBuilder(
            python, checkout + "/validates-runner-tests/src/test/python/expansion_service.py");
    builder.environment().put("PYTHONPATH", checkout + "/python");
    service = builder.redirectError(ProcessBuilder.Redirect.INHERIT).start();
    System.setProperty("expansionPort", service.inputReader(UTF_8).readLine());
  }

  @AfterAll
  static void stopExpansionService() throws IOException {
    if (service != null) {
      service.getOutputStream().close();
    }
  }

  static List<String> runners() {
    return List.of(JobServerSuiteTest.RUNNER, "--runner=TestStrobeRunner");
  }

  @ParameterizedTest
  @MethodSource("runners")
  void allPass(String runner) throws Exception {
    List<BeamTestCase> tests =
        BeamTestCatalog.VALIDATES_RUNNER.all().stream()
            .filter(
                test ->
                    test.name().contains("ValidateRunnerXlangTest")
                        && !NEEDS_THE_INTERNET.matcher(test.name()).find())
            .toList();
    assertThat(tests).hasSize(8);
    System.setProperty(
        TestPipeline.PROPERTY_BEAM_TEST_PIPELINE_OPTIONS,
        new ObjectMapper().writeValueAsString(List.of(runner, "--parallelism=2")));

    // All at once, since Beam's set-up of each sleeps for 15 seconds.
    List<CompletableFuture<Void>> runs =
        tests.stream()
            .map(test -> CompletableFuture.runAsync(test::run, run -> new Thread(run).start()))
            .toList();

    assertAll(runs.stream().map(run -> run::join));
  }
}

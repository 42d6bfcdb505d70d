package dev.strobe.validation.differential;

import static org.assertj.core.api.Assertions.assertThat;

import dev.strobe.validation.support.StrobeOnly;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Holds each transform that Strobe replaces or specialises to Beam's direct runner, in generated
 * pipelines. {@code -Dstrobe.firstSeed} and {@code -Dstrobe.seeds} choose others.
 */
@StrobeOnly("a second runner to compare it with")
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class DifferentialTest {
  private Path folder;
  private DirectRunnerProcess direct;

  int defaultSeeds() {
    return 20;
  }

  LongStream seeds() {
    long first = Long.getLong("strobe.firstSeed", 0);
    return LongStream.range(first, first + Long.getLong("strobe.seeds", defaultSeeds()));
  }

  @BeforeAll
  void startDirectRunner(@TempDir Path temporary) throws IOException {
    folder = temporary;
    direct = new DirectRunnerProcess(folder);
  }

  @AfterAll
  void stopDirectRunner() {
    direct.close();
  }

  @ParameterizedTest(name = "seed {0}")
  @MethodSource("seeds")
  void anOutsideReaderFindsTheSameAsOnTheDirectRunner(long seed) throws IOException {
    Scenario scenario = Scenario.generate(seed);
    Map<Mode, List<List<String>>> found = new LinkedHashMap<>();
    List<List<String>> expected;
    direct.request(seed);
    try {
      for (Mode mode : scenario.input().modes()) {
        found.put(mode, scenario.run(mode, folder));
      }
    } finally {
      // Even after a failure, or the next seed would get this one's answer.
      expected = direct.answer();
    }
    List<String> differences = new ArrayList<>();
    for (int i = 0; i < expected.size(); i++) {
      for (Mode mode : found.keySet()) {
        List<String> facts = found.get(mode).get(i);
        if (mode.runs(scenario.subjects().get(i)) && !facts.equals(expected.get(i))) {
          differences.add(
              "%n%s on %s input in %s%n  lacks %s%n  adds %s"
                  .formatted(
                      scenario.subjects().get(i),
                      scenario.input().kind(),
                      mode,
                      firstOnlyIn(expected.get(i), facts),
                      firstOnlyIn(facts, expected.get(i))));
        }
      }
    }
    assertThat(differences).withFailMessage(() -> String.join("", differences)).isEmpty();
  }

  private static String firstOnlyIn(List<String> these, List<String> others) {
    List<String> rest = new ArrayList<>(these);
    others.forEach(rest::remove);
    return rest.size() + " of " + these.size() + ": " + rest.stream().limit(3).toList();
  }
}

package dev.strobe.flinktests;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;

/** A short run of the {@link SavepointFuzzer}. */
class SavepointFuzzTest {
  private static final int ROUNDS = 100;

  @ParameterizedTest
  @FieldSource("dev.strobe.flinktests.SavepointReaderTest#FIXTURES")
  @Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
  void damageIsRefusedByNameOrLosesNoEntry(String fixture) throws IOException {
    Path savepoint = Fixtures.open(fixture).savepoint();
    assertThat(SavepointFuzzer.run(savepoint, 1, ROUNDS)).isGreaterThan(ROUNDS / 5);
  }
}

package dev.strobe.flinktests;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;

/** A long run of the {@link SavepointFuzzer}. {@code -Dfuzz.seed} chooses another. */
class SavepointFuzzMatrix {
  private static final int ROUNDS = 5000;

  @ParameterizedTest
  @FieldSource("dev.strobe.flinktests.SavepointReaderTest#FIXTURES")
  @Timeout(value = 900, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
  void damageIsRefusedByNameOrLosesNoEntry(String fixture) throws IOException {
    Path savepoint = Fixtures.open(fixture).savepoint();
    assertThat(SavepointFuzzer.run(savepoint, Long.getLong("fuzz.seed", 2), ROUNDS))
        .isGreaterThan(ROUNDS / 5);
  }
}

package dev.strobe.flinktests;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RareStepsTest {
  private static final String FIXTURE = "rare-steps";

  @Test
  void theyMoveAndNoPasswordIsStored(@TempDir Path checkpoint) throws Exception {
    Fixtures.open(FIXTURE).assertFinishesOnStrobe("--checkpointLocation=" + checkpoint);
    for (Path file : Trees.files(checkpoint)) {
      assertThat(Files.readString(checkpoint.resolve(file), ISO_8859_1)).doesNotContain("-Pw-");
    }
  }

  @ParameterizedTest
  @CsvSource({"coder, [version]", "script, changed in \"steps"})
  void aChangeIsRefusedUntilItGetsTheOptionThatTheErrorGives(String change, String reason)
      throws Exception {
    StoppedJob job = Fixtures.open(FIXTURE);
    String argument = "--argument=" + change;
    String refusal = catchThrowable(() -> job.pipeline(argument).run()).getMessage();
    assertThat(refusal).contains(reason);
    String accepted = refusal.replaceFirst("(?s).*--acceptChange='([^']*)'.*", "$1");
    job.assertFinishesOnStrobe(argument, "--acceptChange=" + accepted);
  }
}

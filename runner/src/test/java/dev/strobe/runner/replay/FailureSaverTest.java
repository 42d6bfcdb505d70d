package dev.strobe.runner.replay;

import static org.assertj.core.api.Assertions.assertThat;

import dev.strobe.execution.operator.StepException;
import dev.strobe.operators.layout.Encodings;
import dev.strobe.operators.poison.FailedCall;
import dev.strobe.state.Checkpoint;
import dev.strobe.state.CheckpointFactory;
import dev.strobe.state.FailureFiles;
import java.nio.file.Path;
import java.util.List;
import org.apache.beam.sdk.transforms.windowing.GlobalWindow;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FailureSaverTest {
  @TempDir Path folder;

  @Test
  void aRepeatedFailureIsSavedOnceAndExactly() {
    try (Checkpoint checkpoint = CheckpointFactory.open(folder.toString())) {
      FailureSaver saver =
          new FailureSaver(
              checkpoint, Launch.of("a.Job", List.of("my job.jar"), List.of("--topic=a")));
      StepException first = failure(false);
      saver.failed(first, false);
      assertThat(folder.resolve("failures")).doesNotExist();
      saver.failed(failure(true), false);
      saver.failed(failure(true), false);
      saver.failed(first, true);

      assertThat(folder.resolve("failures").toFile().list()).hasSize(1);
      FailureFiles.Found found = FailureFiles.read(folder.toString());
      assertThat(first)
          .hasMessageEndingWith(
              "run: strobe replay %s --jar='my job.jar' --main=a.Job", found.name());
      SavedFailure saved = SavedFailure.parse(found.payload());
      assertThat(saved.call().isExact()).isTrue();
      assertThat(saved.argumentsWith(List.of("--x"))).containsExactly("--x", "--topic=a");
      assertThat(saved.argumentsWith(List.of("--topic=b"))).containsExactly("--topic=b");
    }
  }

  @Test
  void argumentsThatMayBeSecretAreNeitherSavedNorPrinted() {
    assertThat(
            Launch.of(
                "Job",
                List.of(),
                List.of("--a=1", "--dbPassword=x", "--url=pg://me:x@db", "--consoleToken=x")))
        .isEqualTo(new Launch("--main=Job -- --dbPassword=VALUE --url=VALUE", List.of("--a=1")));
    assertThat(Launch.of("Job", List.of(), List.of("--a=1", "unnamed")))
        .isEqualTo(new Launch("--main=Job -- JOB_ARGUMENTS", List.of()));
  }

  private static StepException failure(boolean isExact) {
    RuntimeException cause = new RuntimeException("Bad");
    FailedCall.Windows windows =
        new FailedCall.Windows(
            Encodings.of(GlobalWindow.Coder.INSTANCE), List.of(), "the global window");
    FailedCall call =
        new FailedCall(
            FailedCall.Kind.ELEMENT,
            "Parse",
            isExact,
            0,
            windows,
            null,
            null,
            null,
            List.of(),
            null,
            0,
            0,
            FailedCall.Thrown.of(cause));
    StepException failure = new StepException("Parse", 0, 1, cause);
    failure.passes("Parse", call.toRecord());
    return failure;
  }
}

package dev.strobe.validation.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.strobe.validation.support.Folders;
import dev.strobe.validation.support.InBothModes;
import dev.strobe.validation.support.Job;
import dev.strobe.validation.support.Recording;
import dev.strobe.validation.support.StrobeOnly;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Consumer;
import org.apache.beam.sdk.transforms.Create;
import org.apache.beam.sdk.transforms.PTransform;
import org.apache.beam.sdk.values.PCollection;
import org.assertj.core.api.AbstractThrowableAssert;

/** Bad input is refused by {@code run()} itself, before any user code runs. */
@StrobeOnly("Strobe's options and messages")
class BadInputTest {
  private final Recording<String> output = new Recording<>();

  @InBothModes
  void anUnsupportedPrimitiveIsRefusedByName(Job job) {
    assertRefused(job, input -> input.apply("Teleport the elements", new UnknownPrimitive()))
        .hasMessageContaining("Teleport the elements");
  }

  @InBothModes
  void anUnknownModeIsRefusedWithTheValidOnes(Job job) {
    // Beam parses the options, and wraps the explanation.
    assertRefused(job.with("--executionMode=FAST"))
        .hasStackTraceContaining("FAST")
        .hasStackTraceContaining("REAL_TIME")
        .hasStackTraceContaining("MICRO_BATCH");
  }

  @InBothModes
  void aParallelismOfZeroIsRefusedWithTheValidRange(Job job) {
    assertOutOfRange(job, "parallelism", 0);
  }

  @InBothModes
  void aNegativeParallelismIsRefusedWithTheValidRange(Job job) {
    assertOutOfRange(job, "parallelism", -2);
  }

  @InBothModes
  void anEpochOfNoLengthIsRefusedWithTheValidRange(Job job) {
    assertOutOfRange(job, "epochMillis", 0);
  }

  @InBothModes
  void noMemoryIsRefusedWithTheValidRange(Job job) {
    assertOutOfRange(job, "memoryMegabytes", 0);
  }

  @InBothModes
  void aNegativeIdleTimeoutIsRefusedWithTheValidRange(Job job) {
    assertOutOfRange(job, "idleSplitTimeoutMillis", -5);
  }

  @InBothModes
  void negativeRestartsAndRetriesAreRefusedWithTheValidRange(Job job) {
    assertOutOfRange(job, "maxRestarts", -1);
    assertOutOfRange(job.with("--maxRestarts=0"), "taskRetries", -1);
  }

  @InBothModes
  void aCommitToRestoreIsRefusedWithoutACheckpoint(Job job) {
    assertRefused(job.with("--restoreCommit=000001-000000000001"))
        .hasMessageContaining("--checkpointLocation");
  }

  @InBothModes
  void anUnwritableCheckpointLocationIsRefused(Job job) throws IOException {
    // Permissions do not stop the superuser, but nobody can make a folder inside a file.
    Path file = Files.writeString(job.folder().resolve("file"), "mine");
    Path location = file.resolve("checkpoint");

    assertRefused(job.with("--checkpointLocation=" + location))
        .hasMessageContaining(location.toString());

    assertThat(file).hasContent("mine");
  }

  @InBothModes
  void aFolderWithSomeoneElsesFilesIsRefusedAndLeftUntouched(Job job) throws IOException {
    Path folder = Files.createDirectory(job.checkpoint());
    Path thesis = Files.writeString(folder.resolve("thesis.txt"), "the only copy");

    assertRefused(job.withCheckpoint()).hasMessageContaining(folder.toString());

    assertThat(Folders.list(folder, "")).containsExactly(thesis);
    assertThat(thesis).hasContent("the only copy");
  }

  private void assertOutOfRange(Job job, String option, int value) {
    assertRefused(job.with("--" + option + "=" + value))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContainingAll(option, String.valueOf(value))
        .message()
        .containsPattern("at least|positive|or more|between|from \\d+ to");
  }

  private AbstractThrowableAssert<?, ?> assertRefused(Job job) {
    return assertRefused(job, input -> {});
  }

  private AbstractThrowableAssert<?, ?> assertRefused(Job job, Consumer<PCollection<String>> more) {
    Throwable refusal =
        catchThrowable(
            () ->
                job.start(
                    pipeline -> {
                      PCollection<String> input = pipeline.apply(Create.of("a"));
                      output.collect(input);
                      more.accept(input);
                    }));
    assertThat(output.items()).isEmpty();
    return assertThat(refusal).as("the refusal").isNotNull();
  }

  private static final class UnknownPrimitive
      extends PTransform<PCollection<String>, PCollection<String>> {
    @Override
    public PCollection<String> expand(PCollection<String> input) {
      return PCollection.createPrimitiveOutputInternal(
          input.getPipeline(), input.getWindowingStrategy(), input.isBounded(), input.getCoder());
    }
  }
}

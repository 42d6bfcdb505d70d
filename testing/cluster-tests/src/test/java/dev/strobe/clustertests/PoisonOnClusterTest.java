package dev.strobe.clustertests;

import static org.assertj.core.api.Assertions.assertThat;

import dev.strobe.execution.letters.DeadLetter;
import dev.strobe.runner.ExecutionMode;
import dev.strobe.runner.letters.CommittedLetters;
import dev.strobe.runner.letters.LetterChoice;
import dev.strobe.state.CheckpointReader;
import dev.strobe.state.PinnedCommit;
import dev.strobe.testing.Job;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.io.GenerateSequence;
import org.apache.beam.sdk.testing.PAssert;
import org.apache.beam.sdk.transforms.Count;
import org.apache.beam.sdk.transforms.MapElements;
import org.apache.beam.sdk.values.TypeDescriptors;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Dead letters that executors in other processes make, and that the driver commits. */
@Tag("slow")
class PoisonOnClusterTest {
  @TempDir Path checkpoint;

  @Test
  void eachPoisonRecordIsOneLetterAndAllOthersCount() throws IOException {
    StandaloneCluster.start();
    StandaloneCluster.configureDriver();
    Pipeline pipeline =
        Job.pipeline(
            ExecutionMode.MICRO_BATCH,
            "--cluster=" + StandaloneCluster.URL,
            "--maxDeadLetters=4",
            "--checkpointLocation=" + checkpoint);
    PAssert.thatSingleton(
            pipeline
                .apply(GenerateSequence.from(0).to(1000))
                .apply("Divide", MapElements.into(TypeDescriptors.longs()).via(n -> 1 / (n % 250)))
                .apply(Count.globally()))
        .isEqualTo(996L);

    pipeline.run().waitUntilFinish();

    try (CheckpointReader reader = CheckpointReader.open(checkpoint.toString());
        PinnedCommit pinned = reader.pin(null)) {
      List<DeadLetter> letters =
          new CommittedLetters(reader, pinned.commit()).list(LetterChoice.ALL);
      assertThat(letters).hasSize(4).allMatch(letter -> letter.step().isPartOf("Divide"));
    }
  }
}

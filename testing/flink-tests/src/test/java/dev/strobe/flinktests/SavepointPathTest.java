package dev.strobe.flinktests;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.strobe.execution.epoch.JobRecord;
import dev.strobe.flink.format.OperatorId;
import dev.strobe.state.Checkpoint;
import dev.strobe.state.CheckpointFactory;
import dev.strobe.state.CheckpointReader;
import dev.strobe.state.format.FileKind;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.options.PipelineOptionsFactory;
import org.apache.beam.sdk.transforms.Create;
import org.assertj.core.api.AbstractThrowableAssert;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The options of a start from Flink's savepoint, and later starts with the same command line. */
class SavepointPathTest {
  private static final String RENAMED = "--argument=renamed";
  private static final String COUNT_ID = OperatorId.ofUid("Count/ParMultiDo(Tally)").toString();

  @TempDir Path folder;

  private Path checkpoint;
  private String location;

  /** Flink 1.19 stores only the hashes of uids. */
  private StoppedJob job;

  @BeforeEach
  void openTheSavepoint() throws IOException {
    checkpoint = folder.resolve("checkpoint");
    location = "--checkpointLocation=" + checkpoint;
    job = Fixtures.open("named-1.19");
  }

  @Test
  void stateFollowsTheMappingByAStoredUid() throws Exception {
    Fixtures.open("named-2.0")
        .assertFinishesOnStrobe(
            RENAMED, "--transformNameMapping={\"Sum\":\"Totals/Sum\",\"Count\":\"Number\"}");
  }

  @Test
  void stateWithoutAnOwnerRefusesTheStartUntilItsIdIsMapped() throws Exception {
    assertRefused(RENAMED, "--transformNameMapping={\"Sum\":\"Totals/Sum\"}")
        .hasMessageContainingAll(
            "Flink's operator " + COUNT_ID + " has state (count; 3 keys",
            "\"Number\": it has no operator in the savepoint");
    assertThat(checkpoint).doesNotExist();

    job.assertFinishesOnStrobe(
        RENAMED, "--transformNameMapping={\"Sum\":\"Totals/Sum\",\"" + COUNT_ID + "\":\"Number\"}");
  }

  @Test
  void allowNonRestoredStateSkipsARemovedTransform() throws Exception {
    assertRefused("--argument=removed").hasMessageContaining(COUNT_ID);

    assertThat(job.finishOnStrobe("--argument=removed", "--allowNonRestoredState"))
        .containsExactlyInAnyOrderElementsOf(
            job.expected().stream().filter(line -> line.startsWith("sums|")).toList());
  }

  @Test
  void anImportThatFailsLeavesNoCommitAndIsRepeated() throws Exception {
    for (FileKind kind : List.of(FileKind.SNAPSHOT, FileKind.COMMIT)) {
      String failing = "--checkpointLocation=failing:" + checkpoint + "?" + kind.folder();
      assertThatThrownBy(() -> job.pipeline(failing).run())
          .hasStackTraceContaining(FailingStorage.FAULT);
      try (CheckpointReader reader = CheckpointReader.open(checkpoint.toString())) {
        assertThat(reader.hasCommits()).isFalse();
      }
    }

    job.assertFinishesOnStrobe(location);
  }

  @Test
  void aLaterStartKeepsItsOptionsAndNeedsNoSavepoint() throws Exception {
    String[] options = {
      location,
      RENAMED,
      "--transformNameMapping={\"Sum\":\"Totals/Sum\",\"" + COUNT_ID + "\":\"Number\"}",
      "--dropState=Sum"
    };
    importAndCancel(options);
    Files.delete(job.savepoint().resolve("_metadata"));

    job.assertFinishesOnStrobe(options);

    try (CheckpointReader reader = CheckpointReader.open(checkpoint.toString())) {
      assertThat(JobRecord.decode(reader.find(null).commit().metadata()).origin())
          .extracting(JobRecord.Origin::location)
          .isEqualTo(job.savepoint().toString());
    }
  }

  @Test
  void anotherSavepointIsNotIgnoredEvenAtTheSamePath() throws Exception {
    importAndCancel(location);
    Path moved = folder.resolve("moved");
    Files.move(job.savepoint(), moved);
    Trees.copy(Fixtures.open("named-2.0").savepoint(), job.savepoint());

    assertRefused().hasMessageContainingAll("would not be imported", "from another savepoint");
    job.assertFinishesOnStrobe(location, "--savepointPath=" + moved);
  }

  @Test
  void theCheckpointOfATrialRunIsNotTakenForTheImport() {
    try (Checkpoint trial = CheckpointFactory.open(checkpoint.toString())) {
      trial.commit(1, List.of(), JobRecord.EMPTY.encode());
    }

    assertRefused().hasMessageContaining("did not start from a savepoint of Flink's");
  }

  @Test
  void aDrainedJobsSavepointIsRefused() throws IOException {
    job = Fixtures.open("drained");

    assertRefused().hasMessageContaining("flink stop --drain");
    assertThat(checkpoint).doesNotExist();
  }

  @Test
  void optionsAndJobsThatCannotImportAreRefused() {
    assertRefused("--fromSavepoint=" + folder).hasMessageContaining("both name the state");
    String savepoint = "--savepointPath=" + job.savepoint();
    assertThatThrownBy(() -> runBatch(savepoint, location)).hasMessageContaining("a batch job");
    assertThatThrownBy(() -> runBatch(savepoint, "--streaming"))
        .hasMessageContaining("needs a --checkpointLocation");
    assertThatThrownBy(() -> runBatch("--fromSavepoint=" + job.savepoint(), location))
        .hasMessageContaining("Give it to --savepointPath");
    assertThat(checkpoint).doesNotExist();
  }

  /** The source waits at its stop point, so the job reads nothing. */
  private void importAndCancel(String... options) throws IOException {
    job.pipeline(with(options, "--stop=PAUSED")).run().cancel();
  }

  private AbstractThrowableAssert<?, ?> assertRefused(String... options) {
    return assertThatThrownBy(() -> job.pipeline(with(options, location)).run())
        .isInstanceOf(IllegalArgumentException.class);
  }

  private static void runBatch(String... options) {
    Pipeline pipeline =
        Pipeline.create(
            PipelineOptionsFactory.fromArgs(with(options, "--runner=StrobeRunner")).create());
    pipeline.apply(Create.of(1));
    pipeline.run();
  }

  private static String[] with(String[] options, String more) {
    return Stream.concat(Stream.of(options), Stream.of(more)).toArray(String[]::new);
  }
}

package dev.strobe.flink;

import static org.assertj.core.api.Assertions.assertThat;

import dev.strobe.flink.format.SavedOperator;
import java.util.List;
import java.util.Optional;
import org.apache.beam.model.pipeline.v1.RunnerApi;
import org.junit.jupiter.api.Test;

class UnusableSavepointsTest {
  private static final SavedOperator FINISHED = new SampleOperator("Read", false, List.of(), 0);

  @Test
  void aJobHasFinishedOnlyIfAllOfItsOperatorsHave() {
    assertThat(problemWith(FINISHED, running("Sum", false))).isEmpty();
    assertThat(problemWith(FINISHED)).get().asString().contains("had finished");
  }

  @Test
  void thePortableRunnerIsKnownByTheUidOfAFusedStage() {
    assertThat(problemWith(running("Group.out/beam:env:docker:v1:0", false)))
        .get()
        .asString()
        .contains("portable Flink runner");
    assertThat(problemWith(running("Other.out/beam:env:process:v1:1", true))).isPresent();
  }

  private static SavedOperator running(String uid, boolean storesUid) {
    return new SampleOperator(uid, storesUid, List.of("buf"), 1);
  }

  private static Optional<String> problemWith(SavedOperator... operators) {
    RunnerApi.Pipeline.Builder pipeline = RunnerApi.Pipeline.newBuilder();
    pipeline
        .getComponentsBuilder()
        .putPcollections(
            "1", RunnerApi.PCollection.newBuilder().setUniqueName("Group.out").build());
    return UnusableSavepoints.problemWith(
        new SampleSavepoint(List.of(operators)), pipeline.build());
  }
}

package dev.strobe.flink;

import dev.strobe.flink.format.OperatorId;
import dev.strobe.flink.format.SavedOperator;
import dev.strobe.flink.format.Savepoint;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.beam.model.pipeline.v1.RunnerApi;

/** Recognizes sound savepoints from which no job can go on. */
final class UnusableSavepoints {
  private static final String ENVIRONMENT = "/beam:env:";

  private UnusableSavepoints() {}

  static Optional<String> problemWith(Savepoint savepoint, RunnerApi.Pipeline pipeline) {
    if (savepoint.isOfDrainedJob()) {
      return Optional.of(
          "It was taken with flink stop --drain, which has closed every window, so the job cannot go on from it. Give a savepoint that was taken without --drain. Or leave --savepointPath out, and start from the offsets that the job has committed, as docs/migration.md describes.");
    }
    if (!savepoint.operators().isEmpty()
        && savepoint.operators().stream().allMatch(SavedOperator::hasFinished)) {
      return Optional.of(
          "Its job had finished, so a start would read nothing. To run the job again, leave --savepointPath out.");
    }
    if (hasFusedStages(savepoint, pipeline)) {
      return Optional.of(
          "Its job ran on Beam's portable Flink runner, which encodes state in another way. Only savepoints of the Java runner, --runner=FlinkRunner, can be imported. docs/migration.md has other ways to move.");
    }
    return Optional.empty();
  }

  /** The portable runner names a fused stage after its input and its environment. */
  private static boolean hasFusedStages(Savepoint savepoint, RunnerApi.Pipeline pipeline) {
    Set<OperatorId> stages =
        pipeline.getComponents().getPcollectionsMap().values().stream()
            .map(RunnerApi.PCollection::getUniqueName)
            .flatMap(
                input ->
                    Stream.concat(
                        Stream.of("docker", "process", "external")
                            .map(kind -> input + ENVIRONMENT + kind + ":v1:0"),
                        Stream.of(input + "/EMBEDDED:0")))
            .map(OperatorId::ofUid)
            .collect(Collectors.toSet());
    return savepoint.operators().stream()
        .anyMatch(
            operator ->
                stages.contains(operator.id()) || operator.uid().orElse("").contains(ENVIRONMENT));
  }
}

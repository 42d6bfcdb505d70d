package dev.strobe.adoption;

import static org.assertj.core.api.Assertions.assertThat;

import dev.strobe.execution.epoch.JobRecord;
import dev.strobe.runner.StrobeOptions;
import dev.strobe.state.Checkpoint;
import dev.strobe.state.CheckpointFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.beam.sdk.io.kafka.KafkaIO;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.options.PipelineOptionsFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MigrationTest {
  @TempDir Path folder;

  @ParameterizedTest(name = "with the other runners' jars: {0}")
  @ValueSource(booleans = {true, false})
  void otherRunnersCommandLinesWork(boolean withTheirJars) throws Exception {
    Files.createDirectories(folder.resolve("old/spark-checkpoint"));
    leaveACommitIn(folder.resolve("stopped"));
    String classpath =
        Stream.of(System.getProperty("java.class.path").split(java.io.File.pathSeparator, -1))
            .filter(
                jar ->
                    withTheirJars
                        || !jar.matches(
                            ".*(beam-runners-(flink|spark|direct)|/org/apache/(flink|spark)/).*"))
            .collect(Collectors.joining(java.io.File.pathSeparator));
    String output =
        Shell.succeed(
            folder,
            Map.of("CLASSPATH", classpath),
            Shell.JAVA,
            "-XX:TieredStopAtLevel=1",
            "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn",
            CommandLines.class.getName(),
            "--flinkMaster=[local] --parallelism=3 --checkpointingInterval=250 --stateBackend=rocksdb --stateBackendStoragePath=flink/ --numberOfExecutionRetries=4 --fasterCopy --jobName=orders",
            "--sparkMaster=local[5] --batchIntervalMillis=300 --checkpointDir=spark --storageLevel=MEMORY_ONLY",
            "--project=shop --region=west --subnetwork=south --numWorkers=9 --labels={\"a\":\"b\"} --enableStreamingEngine --dataflowServiceOptions=x --dataflowServiceOptions=y",
            "--targetParallelism=7 --enforceImmutability=false",
            "--checkpointingInterval=250 --epochMillis=50 --update --checkpointLocation=stopped",
            "--update --checkpointLocation=flink/strobe/orders",
            "--savepointPath=/savepoints/7 --checkpointLocation=lost",
            "--update --checkpointLocation=lost",
            "--checkpointDir=old");

    assertThat(output.lines().filter(line -> line.matches("(DRAINED|Refused).*")))
        .satisfiesExactly(
            line ->
                assertThat(line)
                    .isEqualTo(
                        "DRAINED in north: parallelism 3, null, epoch 250, restarts 4, at flink/strobe/orders"),
            line ->
                assertThat(line)
                    .isEqualTo(
                        "DRAINED in north: parallelism 5, MICRO_BATCH, epoch 300, restarts 10, at spark/strobe"),
            line ->
                assertThat(line)
                    .isEqualTo(
                        "DRAINED in south: parallelism -1, null, epoch null, restarts 10, at null"),
            line -> assertThat(line).startsWith("DRAINED in north: parallelism 7"),
            line -> assertThat(line).endsWith("epoch 50, restarts 10, at stopped"),
            line -> assertThat(line).startsWith("Refused: The checkpoint cannot be resumed"),
            line ->
                assertThat(line)
                    .startsWith("Refused: --savepointPath")
                    .contains("strobe-flink-import"),
            line -> assertThat(line).startsWith("Refused: --update").contains("leave --update out"),
            line ->
                assertThat(line)
                    .startsWith("Refused: --checkpointDir holds a checkpoint of Spark's"));
    assertThat(
            output
                .lines()
                .filter(line -> line.contains("ignores"))
                .map(line -> line.replaceFirst(".*runners: ", "")))
        .containsExactly(
            "--fasterCopy --flinkMaster --stateBackend",
            "--storageLevel",
            // The SDK's own GcpOptions has the other two, and a job may use them.
            "--dataflowServiceOptions --labels --numWorkers --region",
            "--enforceImmutability",
            "--checkpointingInterval");
    assertThat(folder.resolve("lost")).doesNotExist();
  }

  private static void leaveACommitIn(Path location) {
    try (Checkpoint checkpoint = CheckpointFactory.open(location.toString())) {
      checkpoint.commit(1, List.of(), JobRecord.EMPTY.encode());
    }
  }

  @Test
  void optionsParseBesideAllOtherRunnersAndKafkaIO() {
    PipelineOptions options =
        PipelineOptionsFactory.fromArgs(
                "--runner=StrobeRunner",
                "--parallelism=3",
                "--blockOnRun=false",
                "--checkpointingInterval=250")
            .create();

    assertThat(
            options.as(org.apache.beam.runners.flink.FlinkPipelineOptions.class).getParallelism())
        .isEqualTo(3);
    assertThat(options.as(org.apache.beam.runners.direct.DirectOptions.class).isBlockOnRun())
        .isFalse();
    assertThat(options.as(org.apache.beam.runners.spark.SparkPipelineOptions.class).getBundleSize())
        .isZero();
    assertThat(options.as(KafkaIO.Read.FakeFlinkPipelineOptions.class).getCheckpointingInterval())
        .isEqualTo(250);
    assertThat(options.as(StrobeOptions.class).getParallelism()).isEqualTo(3);
  }
}

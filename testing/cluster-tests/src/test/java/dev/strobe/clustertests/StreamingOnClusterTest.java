package dev.strobe.clustertests;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.strobe.runner.ExecutionMode;
import dev.strobe.spark.adapter.SparkLease;
import dev.strobe.spark.adapter.SparkSettings;
import dev.strobe.testing.ConsoleApi;
import dev.strobe.testing.Job;
import dev.strobe.testing.SharedKafka;
import dev.strobe.testing.Timeouts;
import dev.strobe.testing.Topic;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.io.GenerateSequence;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Streaming jobs whose driver is this JVM. They share one Spark context, and so its executors. */
class StreamingOnClusterTest {
  private static final String ON_SPARK = "--cluster=" + StandaloneCluster.URL;

  private static SparkLease spark;

  @TempDir Path folder;

  @BeforeAll
  static void connect() throws IOException {
    StandaloneCluster.start();
    StandaloneCluster.configureDriver();
    spark = new SparkLease(new SparkSettings(StandaloneCluster.URL, "streaming", 0, false));
    Timeouts.awaitProcesses().until(() -> spark.executors().size() == 2);
  }

  @AfterAll
  static void disconnect() {
    if (spark != null) {
      spark.close();
    }
  }

  @Test
  void aPathThatOnlyTheDriverSeesIsRefused() {
    // Each process has a working folder of its own.
    Pipeline pipeline =
        Job.pipeline(
            ExecutionMode.MICRO_BATCH,
            ON_SPARK,
            "--checkpointLocation=/proc/self/cwd/target/" + UUID.randomUUID());
    pipeline.apply(GenerateSequence.from(0));
    assertThatThrownBy(pipeline::run)
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining("is not the same place on every machine");
  }

  @Test
  @Tag("slow")
  void aNewExecutorTakesOverKeysAndASlowOneLosesThemWithoutARestart() throws Exception {
    Topic input = Topic.create(1);
    Topic output = Topic.create(1);
    String slow = folder.resolve("slow-").toString();
    ConsoleApi console = ConsoleApi.onFreePort();
    Pipeline pipeline =
        Job.pipeline(
            ExecutionMode.MICRO_BATCH,
            console.options(
                ON_SPARK,
                "--parallelism=3",
                "--epochMillis=500",
                "--maxRestarts=0",
                "--checkpointLocation=" + folder.resolve("checkpoint")));
    CountingJob.addTo(
        pipeline,
        SharedKafka.KAFKA.bootstrapServers(),
        input.name(),
        output.name(),
        () -> {
          if (Files.exists(Path.of(slow + CountingJob.executor()))) {
            Thread.sleep(20);
          }
        });
    Traffic traffic = new Traffic(input);
    try (traffic;
        Job job = Job.startOnCluster(pipeline)) {
      job.eventually(() -> assertThat(latest(output, CountingJob.Count::executor)).hasSize(2));
      Set<String> before = latest(output, CountingJob.Count::start);
      try (Server unused = StandaloneCluster.addWorker()) {
        job.eventually(() -> assertThat(latest(output, CountingJob.Count::executor)).hasSize(3));
        assertThat(latest(output, CountingJob.Count::start))
            .as("the tasks that stayed warm")
            .filteredOn(before::contains)
            .hasSize(2);

        String victim = spark.executors().get(0).id();
        Files.createFile(Path.of(slow + victim));
        job.eventually(
            () -> assertThat(latest(output, CountingJob.Count::executor)).doesNotContain(victim));

        job.eventually(() -> assertTheConsoleSeesTheExecutors(console));

        traffic.close();
        job.eventually(() -> CountingJob.assertExact(output, traffic.sent()));
        job.drain();
      }
    }
    Timeouts.awaitProcesses().until(() -> spark.executors().size() == 2);
  }

  private static void assertTheConsoleSeesTheExecutors(ConsoleApi console) {
    assertThat(console.get("job").path("onCluster").asBoolean()).isTrue();
    assertThat(console.transform("Count").path("figures").path("elementsPerSecond").asDouble())
        .isPositive();
    assertThat(console.whatHolds("Count")).contains("held by split 0");
    JsonNode largest = console.get("state/largest", "transform", "Count").path("keys");
    assertThat(largest).isNotEmpty();
    JsonNode found =
        console.get("state", "transform", "Count", "key", largest.path(0).path("keyText").asText());
    assertThat(found.path("entries")).isNotEmpty();
    assertThat(found.path("remarks").toString()).doesNotContain("was searched");
    assertThat(console.transform("Count").at("/figures/timeShare").asDouble()).isPositive();
    assertThat(console.get("hot-keys").at("/0/keys/0/share").asDouble()).isPositive();
    assertThat(console.post("flame", "seconds", "1").findValuesAsText("transform")).isNotEmpty();
    assertThat(console.post("sample", "step", "Count", "count", "1").path(0).hasNonNull("value"))
        .isTrue();
  }

  /** Of each key's latest count, once every key has one. */
  private static Set<String> latest(Topic output, Function<CountingJob.Count, String> field) {
    Map<String, CountingJob.Count> byKey = new HashMap<>();
    output.values().stream()
        .map(CountingJob.Count::parse)
        .forEach(
            count ->
                byKey.merge(
                    count.key(), count, (one, other) -> one.count() > other.count() ? one : other));
    assertThat(byKey).hasSize(CountingJob.KEYS);
    return byKey.values().stream().map(field).collect(Collectors.toSet());
  }
}

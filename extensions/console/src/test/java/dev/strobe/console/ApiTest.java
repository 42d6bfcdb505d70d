package dev.strobe.console;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.strobe.runner.ExecutionMode;
import dev.strobe.testing.ConsoleApi;
import dev.strobe.testing.InBothModes;
import dev.strobe.testing.Job;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.transforms.ParDo;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ApiTest {
  @TempDir Path folder;

  private ConsoleApi api;

  @BeforeEach
  void choosePort() throws IOException {
    api = ConsoleApi.onFreePort();
  }

  @InBothModes
  void showsAJobsGraphStatsCommitsAndMetrics(ExecutionMode mode) throws IOException {
    try (Job job = startCollecting(mode)) {
      job.eventually(
          () -> {
            JsonNode figures = api.transform(Pipelines.HOSTILE_NAME).path("figures");
            assertThat(figures.path("elementsPerSecond").asDouble()).isPositive();
            assertThat(figures.path("stateBytes").asLong()).isPositive();
            assertThat(figures.path("watermarkLagMillis").isNumber()).isTrue();
            assertThat(api.transform("Numbers").path("figures").path("backlogBytes").isNumber())
                .isTrue();
            assertThat(api.get("history").findValues("commitLatencyMillis"))
                .anyMatch(JsonNode::isNumber);
          });
      assertThat(api.get("job").path("transforms").findValuesAsText("name"))
          .containsExactly("Numbers", "Key", Pipelines.HOSTILE_NAME, "Check");
      assertThat(api.transform(Pipelines.HOSTILE_NAME).path("inputs").toString())
          .isEqualTo("[\"Key\"]");
      assertThat(api.get("commits").path(0).path("epoch").asLong()).isPositive();
      assertThat(api.get("metrics").findValuesAsText("name"))
          .containsExactly("collected", "elements_read");
      assertThat(
              api.send("GET", "metrics", null).body().lines().filter(line -> !line.startsWith("#")))
          .allMatch(line -> line.startsWith("strobe_"))
          .anyMatch(
              line ->
                  line.startsWith("strobe_elements_total{") && line.contains("\\\"{a=\\\\b}\\\""))
          .anyMatch(
              line -> line.startsWith("strobe_user_metric{") && line.contains("name=\"collected\""))
          .anyMatch(line -> line.startsWith("strobe_commit_writing_seconds_count"));
    }
  }

  @Test
  void looksUpKeysRanksThemAndMakesASavepoint() throws IOException {
    try (Job job = startCollecting(ExecutionMode.REAL_TIME)) {
      job.eventually(
          () ->
              assertThat(
                      api.get("state", "transform", Pipelines.HOSTILE_NAME, "key", "key 3")
                          .findValuesAsText("value"))
                  .contains("3", "23")
                  .allMatch(value -> Long.parseLong(value) % 20 == 3));
      JsonNode largest =
          api.get("state/largest", "transform", Pipelines.HOSTILE_NAME, "limit", "3").path("keys");
      assertThat(largest.findValuesAsText("key")).hasSize(3).startsWith(Pipelines.HOSTILE_KEY);
      assertThat(api.get("state", "transform", "Key", "key", "x").path("error").asText())
          .contains("has no state of \"Key\"");
      assertThat(api.get("state/largest", "transform", "Key", "limit", "0").path("error").asText())
          .contains("from 1 to 1000");

      String savepoint = folder.resolve("a savepoint").toString();
      assertThat(api.post("savepoint", "folder", savepoint).path("bytes").asLong()).isPositive();
      assertThat(api.post("savepoint", "folder", savepoint).path("error").asText())
          .contains("holds a commit already");
      assertThat(
              api.post("savepoint", "folder", folder.resolve("checkpoint").toString()).has("error"))
          .isTrue();
      for (String unusable :
          List.of(
              " " + savepoint, "~/saved", Files.createFile(folder.resolve("file")) + "/saved")) {
        JsonNode refusal = api.post("savepoint", "folder", unusable);
        assertThat(refusal.path("error").asText()).contains(unusable).doesNotContain("Exception");
      }
      assertThat(api.get("options").path("streaming").asBoolean()).isTrue();
      assertThat(api.post("stop", "wait", "true").toString())
          .isEqualTo("{\"state\":\"CANCELLED\",\"resumable\":true}");
    }
    try (Job resumed = startCollecting(ExecutionMode.MICRO_BATCH)) {
      resumed.eventually(() -> assertThat(api.get("commits")).isNotEmpty());
      assertThat(api.post("drain", "wait", "true").toString())
          .isEqualTo("{\"state\":\"DRAINED\",\"resumable\":false}");
      // The reply comes just before the result has its last state.
      resumed.drain();
    }
  }

  @Test
  void scalesTheJobAndShowsThat() throws IOException {
    try (Job job = startCollecting(ExecutionMode.REAL_TIME)) {
      assertThat(api.send("POST", "api/v1/scale?parallelism=3", null).statusCode()).isEqualTo(401);
      assertThat(api.post("scale").path("error").asText()).contains("a mode, or both");
      for (String bad : List.of("0", "4097", "-1", "many", "", "99999999999")) {
        assertThat(api.post("scale", "parallelism", bad).path("error").asText())
            .contains(bad, "from 1 to 4096");
      }
      assertThat(api.post("scale", "mode", "batch").path("error").asText())
          .contains("real-time or micro-batch");

      assertThat(api.post("scale", "parallelism", "5", "mode", "MICRO_BATCH").path("to").toString())
          .isEqualTo("{\"parallelism\":5,\"mode\":\"micro-batch\"}");

      assertThat(api.get("options").path("parallelism").asInt()).isEqualTo(5);
      assertThat(api.send("GET", "metrics", null).body())
          .containsPattern("strobe_parallelism\\{.*} 5.0")
          .containsPattern("strobe_real_time\\{.*} 0.0")
          .containsPattern("strobe_rescales_total\\{.*succeeded.*} 1.0")
          .containsPattern("strobe_restarts_total\\{.*} 0.0");
      job.eventually(() -> assertThat(api.get("steps").findValuesAsText("tasks")).contains("5"));
    }
  }

  @Test
  void listsRestartsWithoutSecrets() throws IOException {
    try (Job job = startCollecting(ExecutionMode.REAL_TIME)) {
      Pipelines.FailOnceFn.ARMED.set(true);
      job.eventually(() -> assertThat(api.get("job").path("restarts").asInt()).isOne());
      assertThat(api.get("errors").path(0).path("message").asText())
          .contains("\"Check\"", "IllegalStateException: <i>No</i> way");
      assertThat(api.get("errors").toString() + api.get("options"))
          .contains("consoleToken")
          .doesNotContain("hunter22", ConsoleApi.TOKEN);
    }
  }

  @Test
  void withoutTheTokenNoRouteShowsOptionsExceptionsOrPositions() throws IOException {
    try (Job job = startCollecting(ExecutionMode.REAL_TIME)) {
      Pipelines.FailOnceFn.ARMED.set(true);
      job.eventually(() -> assertThat(api.get("job").path("restarts").asInt()).isOne());
      job.eventually(() -> assertThat(api.whatHolds("Numbers")).contains("Its last commit was at"));
      assertThat(api.get("options").toString()).contains("proxy.example");

      for (String route :
          List.of("job", "steps", "history", "commits", "errors", "metrics", "options")) {
        assertThat(api.send("GET", "api/v1/" + route, null).body())
            .doesNotContain("proxy.example", "way into");
      }
      assertThat(api.send("GET", "metrics", null).body())
          .contains("strobe_restarts_total")
          .doesNotContain("proxy.example", "way into");
      job.eventually(
          () ->
              assertThat(api.send("GET", "api/v1/watermark?step=Numbers", null).body())
                  .contains("held by split")
                  .doesNotContain("Its last commit was at"));
    }
  }

  @Test
  void aDrainIsNeverResumable() throws IOException {
    try (Job job = startCollecting(ExecutionMode.REAL_TIME)) {
      job.eventually(() -> assertThat(api.get("commits")).isNotEmpty());
      assertThat(api.post("drain").path("resumable").toString()).isEqualTo("false");
      job.drain();
    }
  }

  @Test
  void refusesOtherSitesAndThoseWithoutTheToken() throws IOException {
    try (Job job = startCollecting(ExecutionMode.REAL_TIME)) {
      for (String token : new String[] {null, "wrong"}) {
        for (String route :
            List.of(
                "GET errors",
                "GET options",
                "GET state",
                "GET state/largest",
                "POST drain",
                "POST stop",
                "POST savepoint")) {
          String[] parts = route.split(" ", 2);
          assertThat(api.send(parts[0], "api/v1/" + parts[1], token).statusCode())
              .as(route)
              .isEqualTo(401);
        }
      }
      assertThat(api.send("GET", "api/v1/stop", ConsoleApi.TOKEN).statusCode()).isEqualTo(405);
      assertThat(statusWith("Host: localhost:9")).isEqualTo("200");
      assertThat(statusWith("Host: proxy.example\r\nOrigin: https://proxy.example"))
          .isEqualTo("200");
      assertThat(statusWith("Host: evil.example")).isEqualTo("403");
      assertThat(statusWith("Host: localhost.evil.example")).isEqualTo("403");
      assertThat(statusWith("Host: localhost:9\r\nOrigin: http://localhost:10")).isEqualTo("403");
      assertThat(statusWith("Host: localhost\r\nOrigin: null")).isEqualTo("403");
      job.eventually(() -> assertThat(api.get("commits")).isNotEmpty());
    }
  }

  @Test
  void aPortInUseIsRefusedBeforeTheRunningJobLosesItsCheckpoint() throws IOException {
    try (Job job = startCollecting(ExecutionMode.REAL_TIME)) {
      assertThatThrownBy(() -> startCollecting(ExecutionMode.REAL_TIME))
          .isInstanceOf(IllegalArgumentException.class)
          .hasMessageContaining("Choose another --consolePort");
      long epoch = api.get("job").path("epoch").asLong();
      job.eventually(
          () ->
              assertThat(api.get("commits").path(0).path("epoch").asLong())
                  .isGreaterThan(epoch + 20));
    }
  }

  @Test
  void aUsersOwnRegistryGetsTheMetersWithoutAPortUntilTheJobEnds() throws IOException {
    var registry = new io.micrometer.core.instrument.simple.SimpleMeterRegistry();
    io.micrometer.core.instrument.Metrics.addRegistry(registry);
    Pipeline pipeline = Job.pipeline(ExecutionMode.REAL_TIME);
    Pipelines.addCollecting(pipeline);
    try (Job job = Job.start(pipeline)) {
      job.eventually(
          () ->
              assertThat(
                      registry
                          .get("strobe.elements")
                          .tag("transform", "Numbers")
                          .functionCounter()
                          .count())
                  .isPositive());
    } finally {
      io.micrometer.core.instrument.Metrics.removeRegistry(registry);
    }
    assertThat(registry.getMeters()).isEmpty();
  }

  private Job startCollecting(ExecutionMode mode) {
    Pipeline pipeline =
        Job.pipeline(
            mode,
            api.options(
                "--checkpointLocation=" + folder.resolve("checkpoint"),
                "--consoleHostNames=proxy.example"));
    Pipelines.addCollecting(pipeline).apply("Check", ParDo.of(new Pipelines.FailOnceFn()));
    return Job.start(pipeline);
  }

  /** Java's HTTP client will not set these headers. */
  private String statusWith(String headers) throws IOException {
    try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), api.port())) {
      socket
          .getOutputStream()
          .write(
              ("GET /api/v1/job HTTP/1.1\r\n" + headers + "\r\nConnection: close\r\n\r\n")
                  .getBytes(UTF_8));
      return new String(socket.getInputStream().readAllBytes(), UTF_8).split(" ", 3)[1];
    }
  }
}

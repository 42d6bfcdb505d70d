package dev.strobe.console;

import static dev.strobe.testing.Timeouts.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import dev.strobe.runner.ExecutionMode;
import dev.strobe.testing.ConsoleApi;
import dev.strobe.testing.Job;
import java.io.IOException;
import java.util.List;
import org.apache.beam.sdk.Pipeline;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Time, stacks, hot keys, late elements and samples, through the API. */
class InsideTest {
  private static ConsoleApi api;
  private static Job job;

  @BeforeAll
  static void startTheJob() throws IOException {
    api = ConsoleApi.onFreePort();
    Pipeline pipeline = Job.pipeline(ExecutionMode.REAL_TIME, api.options("--parallelism=2"));
    BusyJob.addTo(pipeline);
    job = Job.start(pipeline);
  }

  @AfterAll
  static void endTheJob() throws IOException {
    job.close();
  }

  @Test
  void findsTheSlowTransformAmongFusedOnes() {
    job.eventually(
        () -> {
          JsonNode stage = api.get("time").path(0);
          assertThat(stage.at("/shares/0/transform").asText()).isEqualTo(BusyJob.SLOW);
          assertThat(stage.findValues("share").stream().mapToDouble(JsonNode::asDouble).sum())
              .isCloseTo(1, within(1e-6));
          assertThat(stage.findValuesAsText("kind")).contains("exchange", "commit", "idle");
          assertThat(stage.at("/tasks/0/busy").asDouble()).isPositive();
          assertThat(api.transform(BusyJob.SLOW).at("/figures/timeShare").asDouble())
              .isGreaterThan(api.transform("Key").at("/figures/timeShare").asDouble());
        });
    JsonNode stacks =
        await()
            .until(
                () -> api.post("flame", "seconds", "1"),
                found -> found.toString().contains("callAService"));
    assertThat(stacks.valueStream().filter(stack -> stack.toString().contains("callAService")))
        .isNotEmpty()
        .allMatch(stack -> stack.path("transform").asText().equals(BusyJob.SLOW))
        .allMatch(stack -> stack.at("/frames/0").asText().endsWith("SlowFn.process"));
    assertThat(stacks.toString()).doesNotContain("dev.strobe.operators", "dev.strobe.execution");
  }

  @Test
  void countsAHotKeyBeforeItIsCombinedAndLateElementsByStep() {
    job.eventually(
        () -> {
          assertThat(api.get("hot-keys").findValuesAsText("transform"))
              .containsExactlyInAnyOrder("Count", "Group", "Join");
          for (JsonNode step : api.get("hot-keys")) {
            assertThat(step.at("/keys/0/key").asText()).isEqualTo(Pipelines.HOSTILE_KEY);
            assertThat(step.at("/keys/0/share").asDouble()).isCloseTo(0.75, within(0.1));
            assertThat(step.at("/keys/0/task").isInt()).isTrue();
          }
          JsonNode group = api.transform("Group").path("figures");
          assertThat(group.path("skew").asDouble()).isCloseTo(1.75, within(0.1));
          assertThat(group.path("lateElements").asLong()).isPositive();
          assertThat(group.path("droppedElements").asLong()).isPositive();
          assertThat(api.send("GET", "metrics", null).body())
              .containsPattern("strobe_dropped_elements_total\\{.*\"Count\"} [1-9]")
              .containsPattern("strobe_late_elements_total\\{.*\"Count\"} [1-9]");
        });
    assertThat(api.transform("Key").at("/figures/droppedElements").asLong()).isZero();
    assertThat(
            await()
                .until(
                    () -> api.send("GET", "api/v1/hot-keys", null).body(),
                    body -> body.contains("\"skew\":1.") && body.contains("\"share\":0.")))
        .doesNotContain("onload");
  }

  @Test
  void samplesSourcesAndGroupingsOnlyWithTheToken() {
    job.eventually(() -> assertThat(sample("Numbers", 3)).hasSize(3));
    assertThat(sample("Numbers", 1).at("/0/value").isNumber()).isTrue();
    JsonNode count = sample("Count", 1).path(0);
    assertThat(count.at("/value/value").asLong()).isPositive();
    assertThat(count.at("/windows/0/end").asText()).endsWith("Z");
    assertThat(count.at("/pane/timing").asText()).isIn("ON_TIME", "LATE");
    assertThat(sample("Group", 1).at("/0/value/value/0").isNumber()).isTrue();
    assertThat(sample("Join", 1).at("/0/value/value").fieldNames())
        .toIterable()
        .containsExactly("left", "right");

    assertThat(sample("Nothing", 1).path("error").asText()).contains("\"Nothing\"", "Numbers");
    assertThat(sample("Key", 101).path("error").asText()).contains("from 1 to 100");
    for (String route : List.of("sample?step=Key", "flame")) {
      assertThat(api.send("POST", "api/v1/" + route, "wrong").statusCode()).isEqualTo(401);
    }
    assertThat(api.get("job").path("restarts").asLong()).isZero();
  }

  /** Asks again if the machine was so busy that a coder seemed to hang. */
  private static JsonNode sample(String step, int count) {
    return await()
        .until(
            () ->
                api.post("sample", "step", step, "count", Integer.toString(count), "seconds", "30"),
            found -> !found.toString().contains("its coder took more than"));
  }
}

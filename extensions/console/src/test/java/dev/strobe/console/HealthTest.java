package dev.strobe.console;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.strobe.connector.sink.Sink;
import dev.strobe.connector.sink.WriteToSink;
import dev.strobe.runner.ExecutionMode;
import dev.strobe.testing.ConsoleApi;
import dev.strobe.testing.InBothModes;
import dev.strobe.testing.Job;
import dev.strobe.testing.Topic;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Locale;
import java.util.concurrent.CountDownLatch;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.PipelineResult.State;
import org.apache.beam.sdk.io.GenerateSequence;
import org.apache.beam.sdk.transforms.Filter;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.transforms.Redistribute;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Real jobs in trouble, as the API, the probes and the metrics show them. */
class HealthTest {
  private static final String STALL_MILLIS = "strobe.stallWarningMillis";

  @TempDir Path folder;

  private ConsoleApi api;

  @BeforeEach
  void choosePort() throws IOException {
    api = ConsoleApi.onFreePort();
  }

  @AfterEach
  void recover() {
    System.clearProperty(STALL_MILLIS);
    TroubleFn.recover();
  }

  @Test
  void aJobThatStartsOrStallsIsAliveButNotReady() throws IOException {
    System.setProperty(STALL_MILLIS, "900");
    TroubleFn.setUp = new CountDownLatch(1);
    try (Job job = start(ExecutionMode.REAL_TIME, 100)) {
      job.eventually(() -> assertCondition("STARTING", 503));
      TroubleFn.setUp.countDown();
      job.eventually(() -> assertCondition("HEALTHY", 200));
      TroubleFn.call = new CountDownLatch(1);
      job.eventually(
          () -> {
            assertCondition("STALLED", 503);
            assertThat(health().path("summary").asText())
                .contains("of \"Call\" has made no progress", "TroubleFn.process");
          });
    }
  }

  @Test
  @Tag("slow")
  void aSinkThatHangsIsAStallAlthoughCommitsGoOn() throws IOException {
    System.setProperty(STALL_MILLIS, "900");
    Pipeline pipeline =
        Job.pipeline(ExecutionMode.MICRO_BATCH, api.options("--checkpointLocation=" + folder));
    Pipelines.addCollecting(pipeline).apply("Write", WriteToSink.of(new TroubleSink()));
    try (Job job = Job.start(pipeline)) {
      job.eventually(() -> assertCondition("HEALTHY", 200));
      TroubleFn.call = new CountDownLatch(1);
      job.eventually(
          () ->
              assertThat(health().path("summary").asText())
                  .contains("\"Write\" has been delivering"));
    }
  }

  @Test
  void probesAndMetricsAnswerBeforeTheJobHasTasks() throws IOException {
    var session =
        new ConsoleProvider()
            .open(Job.pipeline(ExecutionMode.REAL_TIME, api.options()).getOptions())
            .orElseThrow();
    try {
      assertThat(probe("healthz")).isEqualTo(200);
      assertThat(probe("readyz")).isEqualTo(503);
      assertThat(api.send("GET", "metrics", null).body())
          .containsPattern("condition=\"starting\".* 1.0");
      assertThat(api.get("job").path("error").asText()).contains("is starting");
    } finally {
      session.close(State.FAILED);
    }
  }

  @InBothModes
  @Tag("slow")
  void aJobUnderBackPressureIsBehindAndStaysReady(ExecutionMode mode) throws IOException {
    TroubleFn.millisEach = 1;
    try (Job job = start(mode, 20_000)) {
      job.eventually(
          () ->
              assertThat(health().path("summary").asText())
                  .contains("\"Call\" is its bottleneck", "grows by"));
      assertCondition("BEHIND", 200);
    }
  }

  @Test
  @Tag("slow")
  void anIdleJobThatWritesNoCommitsIsHealthy() throws IOException {
    System.setProperty(STALL_MILLIS, "5000");
    Pipeline pipeline =
        Job.pipeline(ExecutionMode.REAL_TIME, api.options("--checkpointLocation=" + folder));
    pipeline.apply(Topic.create(1).read());
    try (Job job = Job.start(pipeline)) {
      job.eventually(() -> assertCondition("HEALTHY", 200));
      // Longer than a trend takes to show.
      for (int round = 0; round < 4; round++) {
        job.throughout(Duration.ofSeconds(5), () -> assertCondition("HEALTHY", 200));
      }
    }
  }

  private static final class TroubleSink implements Sink<Long>, Sink.Session<Long> {
    @Override
    public Sink.Session<Long> open(String writer) {
      return this;
    }

    @Override
    public long lastEpoch() {
      return 0;
    }

    @Override
    public void deliver(Sink.Delivery<Long> delivery) throws InterruptedException {
      TroubleFn.call.await();
    }
  }

  private Job start(ExecutionMode mode, int rate) {
    Pipeline pipeline = Job.pipeline(mode, api.options("--memoryMegabytes=2"));
    pipeline
        .apply(GenerateSequence.from(0).withRate(rate, org.joda.time.Duration.standardSeconds(1)))
        .apply("Spread", Redistribute.arbitrarily())
        .apply("Before", Filter.greaterThan(-1L))
        .apply("Call", ParDo.of(new TroubleFn()))
        .apply("After", Filter.greaterThan(-1L));
    return Job.start(pipeline);
  }

  private void assertCondition(String condition, int readiness) throws IOException {
    assertThat(health().path("condition").asText()).as("%s", health()).isEqualTo(condition);
    assertThat(probe("healthz")).isEqualTo(200);
    assertThat(probe("readyz")).isEqualTo(readiness);
    assertThat(api.send("GET", "metrics", null).body().lines())
        .filteredOn(line -> line.startsWith("strobe_health{") && line.endsWith(" 1.0"))
        .singleElement()
        .asString()
        .contains("condition=\"" + condition.toLowerCase(Locale.ROOT));
  }

  private JsonNode health() {
    return api.get("job").path("health");
  }

  /** Asks with no token, and with a host name that the rest of the console would refuse. */
  private int probe(String path) throws IOException {
    try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), api.port())) {
      String request =
          "GET /" + path + " HTTP/1.1\r\nHost: pod.example\r\nConnection: close\r\n\r\n";
      socket.getOutputStream().write(request.getBytes(UTF_8));
      return Integer.parseInt(
          new String(socket.getInputStream().readAllBytes(), UTF_8).split(" ", 3)[1]);
    }
  }
}

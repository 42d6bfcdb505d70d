package dev.strobe.cli;

import static dev.strobe.cli.Commands.run;
import static dev.strobe.cli.OrdersJob.TOTALS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import dev.strobe.runner.Replay;
import dev.strobe.state.CheckpointReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.function.BooleanSupplier;
import org.apache.beam.sdk.PipelineResult;
import org.apache.beam.sdk.values.KV;
import org.joda.time.Duration;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DeadLettersTest {
  @TempDir Path folder;
  private PipelineResult job;
  private Path checkpoint;
  private int port;

  @BeforeEach
  void findPlaces() throws IOException {
    checkpoint = folder.resolve("checkpoint");
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      port = socket.getLocalPort();
    }
    TOTALS.clear();
  }

  @AfterEach
  void cancel() throws IOException {
    if (job != null) {
      job.cancel();
    }
  }

  @Test
  void aLetterIsListedExportedAndFedBackOnceTheCodeIsMended() throws IOException {
    JsonNode letter = startWithALetter();
    String id = letter.path("id").asText();
    assertThat(letter.path("key").asText()).isEqualTo(OrdersJob.KEY);
    assertThat(letter.at("/element/value").asText()).isEqualTo("none");
    assertThat(letter.path("stackTrace").asText()).contains("OrdersJob$TotalFn.process");
    assertThat(run("dead-letters", "list", checkpoint).out())
        .contains(id, "Total", "NumberFormatException", "1 dead letter(s).")
        .doesNotContain("\033");
    assertThat(run("dead-letters", "export", checkpoint, "--csv").out())
        .startsWith("id,status,")
        .contains(",\"'=1+\"\"");
    assertThat(run("dead-letters", "discard", checkpoint, "--all", "--apply").err())
        .contains("seems to be running", "--console");
    job.cancel();

    assertThat(run("dead-letters", "feed-back", checkpoint, "--apply").err())
        .contains("Choose letters");
    assertThat(
            run("dead-letters", "feed-back", checkpoint, "--id=" + id + ",999-0", "--apply").err())
        .contains("no dead letter 999-0");
    assertThat(run("dead-letters", "feed-back", checkpoint, "--transform=Typo").err())
        .contains("[Total]");
    assertThat(run("dead-letters", "feed-back", checkpoint, "--all").out())
        .contains("would feed back 1");
    assertThat(letters().get(0).path("status").asText()).isEqualTo("kept");
    assertThat(
            run(
                    "dead-letters",
                    "feed-back",
                    checkpoint,
                    "--transform=Total",
                    "--apply",
                    "--take-over")
                .out())
        .contains("Marked 1");
    assertThat(letters().get(0).path("status").asText()).isEqualTo("to feed back");

    start("--bug=NONE");
    await(() -> TOTALS.size() == 3 && letters().isEmpty());
    assertThat(TOTALS).containsExactly("20 EUR", "40 EUR", "41 EUR");
  }

  @Test
  @Tag("slow")
  void aRunningJobsLettersChangeThroughItsConsole() throws IOException {
    String id = startWithALetter().path("id").asText();
    String console = "--console=" + port;
    assertThat(run("dead-letters", "discard", console, "--all", "--apply", "--token=wrong").err())
        .contains("missing or wrong");
    assertThat(run("dead-letters", "discard", console, "--all", "--token=mine").out())
        .contains("would discard 1");

    assertThat(
            run("dead-letters", "feed-back", console, "--id=" + id, "--apply", "--token=mine")
                .out())
        .contains("Marked 1");
    await(() -> letters().stream().anyMatch(again -> !again.path("id").asText().equals(id)));
    assertThat(letters()).hasSize(1);
    await(() -> run("status", port).out().contains("Dead letters: 1"));

    assertThat(
            run("dead-letters", "discard", console, "--transform=Total", "--apply", "--token=mine")
                .out())
        .contains("Discarded 1");
    assertThat(letters()).isEmpty();
    assertThat(checkpoint.resolve("claims").toFile().list()).hasSize(1);
    assertThat(TOTALS).containsExactly("20 EUR", "40 EUR");
  }

  @Test
  @Tag("slow")
  void aDrainedJobsLettersCanBeDiscardedButNotFedBack() throws IOException {
    startWithALetter();
    job.drain();
    job.waitUntilFinish();
    assertThat(run("dead-letters", "feed-back", checkpoint, "--all", "--apply").err())
        .contains("takes no more input");
    int retained = retainedCommits();
    assertThat(run("dead-letters", "discard", checkpoint, "--all", "--apply", "--take-over").out())
        .contains("Discarded 1");
    assertThat(retainedCommits()).isGreaterThan(3).isEqualTo(retained + 1);
    assertThat(run("dead-letters", "list", checkpoint).out()).isEqualTo("0 dead letter(s).\n");
  }

  @Test
  void aTestMakesOneCallAndLeavesOtherJobsFreeToRun() throws Exception {
    Replay replay =
        Replay.of(
                "Total",
                () -> OrdersJob.main(new String[] {"--runner=StrobeRunner", "--bug=ELEMENT"}))
            .state("total", Map.of("sum", 40L));
    assertThatThrownBy(() -> replay.sideInput("typo", "")).hasMessageContaining("It has [View of ");
    assertThatThrownBy(() -> replay.processElement(KV.of("key", "2"), "2027-01-01T00:00:00Z"))
        .isInstanceOf(NoSuchElementException.class);
    assertThat(
            replay.fireTimer("key", "remind", null, "2027-01-01T00:00:00Z", "2027-01-01T00:00:00Z"))
        .isEmpty();
    start("--bug=NONE");
    await(() -> TOTALS.size() == 3);
  }

  private JsonNode startWithALetter() {
    start("--bug=ELEMENT");
    await(() -> TOTALS.size() == 2 && letters().size() == 1);
    return letters().get(0);
  }

  private void start(String bug) {
    job =
        OrdersJob.start(
            bug,
            "--runner=StrobeRunner",
            "--blockOnRun=false",
            "--parallelism=1",
            "--epochMillis=50",
            "--maxDeadLetters=5",
            "--retainedCommits=1000",
            "--checkpointLocation=" + checkpoint,
            "--consolePort=" + port,
            "--consoleToken=mine");
  }

  private int retainedCommits() {
    try (CheckpointReader reader = CheckpointReader.open(checkpoint.toString())) {
      return reader.retained().size();
    }
  }

  private List<JsonNode> letters() {
    try {
      return new JsonMapper()
          .readerFor(JsonNode.class)
          .<JsonNode>readValues(run("dead-letters", "export", checkpoint).out())
          .readAll();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void await(BooleanSupplier condition) {
    while (!condition.getAsBoolean()) {
      assertThat(job.waitUntilFinish(Duration.millis(20))).isNull();
    }
  }
}

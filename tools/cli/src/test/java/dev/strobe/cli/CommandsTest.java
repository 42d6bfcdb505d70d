package dev.strobe.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import dev.strobe.state.CheckpointReader;
import java.io.File;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.apache.beam.sdk.PipelineResult;
import org.apache.beam.sdk.PipelineResult.State;
import org.joda.time.Duration;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The commands beside a running job, and jobs that start from what they make. */
class CommandsTest {
  private static final String COUNTER = "Count \033[31m";

  private static final Queue<Long> COUNTS = CountingJob.COUNTS;
  private static final Path JOB_CLASSES = Path.of("target", "test-classes").toAbsolutePath();

  private record Outcome(int status, String out, String err) {}

  @TempDir Path folder;

  private final List<PipelineResult> jobs = new ArrayList<>();
  private Path checkpoint;
  private PipelineResult job;

  @BeforeEach
  void startAJob() {
    checkpoint = folder.resolve("checkpoint");
    job = start(COUNTER, "--checkpointLocation=" + checkpoint);
    awaitACount(job);
  }

  @AfterEach
  void cancelJobs() throws IOException {
    for (PipelineResult each : jobs) {
      each.cancel();
    }
  }

  @Test
  void inspectShowsCommitsSizesAndPositionsAndDisturbsNothing() throws IOException {
    JsonNode report = new JsonMapper().readTree(run("inspect", checkpoint, "--json").out());

    assertThat(report.get("retained")).isNotEmpty();
    JsonNode source = report.get("transforms").get(0);
    JsonNode counter = report.get("transforms").get(1);
    assertThat(source.get("splits")).hasSize(2);
    assertThat(counter.get("name").asText()).startsWith(COUNTER);
    assertThat(counter.get("bytes").asLong()).isPositive();
    assertThat(run("inspect", checkpoint).out())
        .contains("Count ?[31m", "split 1: CounterMark(lastEmitted=", "watermark 20")
        .doesNotContain("\033");
    awaitACount(job);
  }

  @Test
  void statusStopAndDrainGoThroughTheConsole() throws IOException {
    job.cancel();
    int port;
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      port = socket.getLocalPort();
    }
    assertThat(run("status", port).err())
        .contains("No console answers at http://127.0.0.1:" + port);
    CountingJob.FAIL_ONCE.set(true);
    awaitACount(start(COUNTER, "--checkpointLocation=" + checkpoint, "--consolePort=" + port));

    assertThat(run("status", port).out())
        .contains("is RUNNING, in real-time mode", "Count ?[31m", "The last error", "A bad night")
        .doesNotContain("\033");
    awaitExitStatus(jobs.get(1), port, 4);
    assertThat(run("status", port).out()).startsWith("The job has failed with ");
    assertThat(run("status", "localhost:" + port, "--why=" + COUNTER).out())
        .contains("Count ?[31m is at ");
    assertThat(run("status", port, "--transform=" + COUNTER, "--key=" + CountingJob.KEY).out())
        .contains(
            "note (value) in window \"global\": {\"text\":\"hello\"}",
            "alarm (timer)",
            "State as of epoch");
    assertThat(run("status", port, "--transform=" + COUNTER, "--largest=1").out())
        .contains("with trouble\": 2 values");
    assertThat(run("status", port, "--time").out()).contains("Time, %", "Busy, %");
    // Keys are sampled, so the first takes a while to show.
    await(jobs.get(1), () -> run("status", port, "--hot-keys").out().contains("with trouble"));
    assertThat(run("status", port, "--hot-keys").out()).contains("Count ?[31m", "with trouble");
    assertThat(run("status", port, "--hot-keys", "--token=wrong").out())
        .contains("(needs the token)")
        .doesNotContain("with trouble");
    assertThat(run("status", port, "--sample=" + COUNTER, "--token=wrong").err())
        .contains("missing or wrong");
    assertThat(run("status", port, "--flame", "--seconds=1").out().lines())
        .allMatch(line -> line.matches("[^;]+(;[^;]+)+ \\d+"));
    assertRefused(run("status", port, "--flame", "--time"), "only one of");
    assertRefused(run("status", port, "--key=k"), "Give --transform");
    assertThat(run("status", port, "--token=wrong").out())
        .contains("is RUNNING", "Restarts: 1.", "Errors are not shown", "--token")
        .doesNotContain("A bad night");
    assertRefused(run("scale", port), "Give --parallelism, --mode, or both");
    assertRefused(run("scale", port, "--parallelism=0"), "from 1 to 4096");
    assertRefused(run("scale", port, "--mode=fast & loose"), "'fast & loose' is not a mode");
    assertThat(run("scale", port, "--parallelism=3", "--mode=micro-batch").out())
        .contains("to parallelism 3 in micro-batch mode", "the job paused for");
    assertThat(run("scale", port, "--parallelism=3").out()).contains("already");
    assertThat(run("stop", port, "--token=wrong").err()).contains("missing or wrong", "--token");
    assertThat(run("stop", port))
        .isEqualTo(new Outcome(0, "The job has ended as CANCELLED.\n", ""));
    jobs.get(1).waitUntilFinish();

    awaitACount(
        start(
            COUNTER,
            "--checkpointLocation=" + checkpoint,
            "--consolePort=" + port,
            "--consoleToken=mine"));
    assertThat(run("status", port).out()).contains("is RUNNING", "Errors are not shown");
    awaitExitStatus(jobs.get(2), port, 0);
    assertThat(run("drain", port).err()).contains("needs the console's token");
    assertThat(run("drain", "http://127.0.0.1:" + port + "/", "--token=mine").out())
        .contains("DRAINED");
  }

  @Test
  void explainPrintsStagesAndStateAndRunsNothing() throws Exception {
    Path unused = folder.resolve("unused");
    Outcome outcome =
        runWithoutTheJob(
            "explain",
            "--jar=" + JOB_CLASSES,
            "--main=" + CountingJob.class.getName(),
            "--",
            "--counterName=Count",
            "--runner=FlinkRunner",
            "--jobName=insists",
            "--fasterCopy",
            "--checkpointLocation=" + unused);

    assertThat(outcome.out())
        .startsWith("A streaming job.")
        .contains(
            "Stage 1, with a task for each split",
            "shuffle from stage 1",
            "  Count: calls a DoFn with state or timers",
            "state total: value of row(",
            "timer alarm");
    assertThat(outcome.err()).contains("ignores these options of other runners: --fasterCopy");
    assertThat(unused).doesNotExist();
  }

  @Test
  void aJobStartsFromAMovedSavepointOnlyOnce() throws IOException {
    long countedBefore = Collections.max(COUNTS);
    assertThat(run("savepoint", checkpoint, folder.resolve("made")).status()).isZero();
    awaitACount(job);
    job.cancel();
    Path moved = Files.move(folder.resolve("made"), folder.resolve("moved"));
    Files.move(checkpoint, folder.resolve("gone"));

    for (int start = 0; start < 2; start++) {
      PipelineResult copy =
          start(
              COUNTER,
              "--fromSavepoint=" + moved,
              "--checkpointLocation=" + folder.resolve("copy"),
              "--executionMode=MICRO_BATCH");
      awaitACount(copy);
      copy.cancel();
      assertThat(Collections.min(COUNTS)).isGreaterThan(countedBefore);
      countedBefore = Collections.max(COUNTS);
    }
  }

  @Test
  void aPipelineThatDoesNotFitIsRefusedAndTheRunningJobGoesOn() {
    assertThatThrownBy(() -> start("Renamed", "--checkpointLocation=" + checkpoint))
        .hasMessageContaining("has state, but no owner");
    assertThatThrownBy(
            () ->
                start(
                    "Renamed",
                    "--fromSavepoint=" + checkpoint,
                    "--checkpointLocation=" + folder.resolve("new")))
        .hasMessageContaining("has state, but no owner");

    assertThat(folder.resolve("new")).doesNotExist();
    assertThat(checkpoint.resolve("claims").toFile().list()).hasSize(1);
    awaitACount(job);
  }

  @Test
  void statePrintsJsonLinesAndCsvByStateIdAndKey() throws IOException {
    List<JsonNode> entries =
        new JsonMapper()
            .readerFor(JsonNode.class)
            .<JsonNode>readValues(run("state", checkpoint).out())
            .readAll();
    assertThat(entries)
        .map(entry -> entry.get("state").asText() + " " + entry.get("kind").asText())
        .containsExactly("note value", "total value", "alarm timer");
    assertThat(entries).allMatch(entry -> entry.get("key").asText().equals(CountingJob.KEY));
    assertThat(entries.get(1).at("/value/count").asLong()).isPositive();
    assertThat(entries.get(2).at("/value/time").asText()).isEqualTo("2999-01-01T00:00:00Z");
    assertThat(
            run(
                    "state",
                    checkpoint,
                    "--csv",
                    "--state=note",
                    "--transform=" + COUNTER,
                    "--key=" + CountingJob.KEY)
                .out())
        .isEqualToNormalizingNewlines(
            "transform,state,kind,key,window,value\n"
                + COUNTER
                + ",note,value,\"a \"\"key\"\",\nwith trouble\",global,\"{\"\"text\"\":\"\"hello\"\"}\"\n");
    assertThat(run("state", checkpoint, "--key=other").out()).isEmpty();
    assertThat(checkpoint.resolve("pins")).isEmptyDirectory();
    awaitACount(job);
  }

  @Test
  void stateNeedsTheJobsClassesOnlyForCodersOfItsOwn() throws Exception {
    Outcome without = runWithoutTheJob("state", checkpoint);
    assertThat(without.out()).contains("\"base64\"", "\"unit\":null");
    assertThat(without.err()).contains("--jar").hasLineCount(1);
    assertThat(runWithoutTheJob("state", checkpoint, "--jar=" + JOB_CLASSES).out())
        .contains("{\"text\":\"hello\"}");
  }

  @Test
  void checkGivesItsVerdictAndTheRunningJobGoesOn() throws Exception {
    Outcome renamed =
        check(
            "--counterName=Renamed", "--checkpointLocation=" + checkpoint, "--runner=DirectRunner");
    assertThat(renamed.status()).isEqualTo(3);
    assertThat(new JsonMapper().readTree(renamed.out()).at("/problems/0").asText())
        .contains("has state, but no owner");
    Outcome mapped =
        check(
            "--counterName=Renamed",
            "--transformNameMapping="
                + new JsonMapper().writeValueAsString(Map.of(COUNTER, "Renamed")));
    assertThat(mapped.status()).isZero();
    assertThat(new JsonMapper().readTree(mapped.out()).at("/changes/0").asText())
        .endsWith("is renamed to \"Renamed\"");
    Outcome mistaken = check("--unknown=1");
    assertThat(mistaken.status()).isEqualTo(2);
    assertThat(mistaken.err()).contains("did not get as far as").doesNotContain("\tat ");
    assertThat(checkpoint.resolve("claims").toFile().list()).hasSize(1);
    awaitACount(job);
  }

  @Test
  void aMistakeGetsOneLineAndChangesNothing() {
    Path missing = folder.resolve("missing");

    assertRefused(run("inspect", missing), "There is no commit at");
    assertRefused(run("inspect", checkpoint, "--commit=yesterday"), "has no commit yesterday");
    assertRefused(run("state", checkpoint, "--transform=Typo"), "has no state of \"Typo\"");
    assertRefused(run("state", checkpoint, "--state=typo"), "Choose from [note, total, alarm]");
    assertRefused(run("state", checkpoint, "--jar=" + missing), "is not a jar");
    assertRefused(run("check", checkpoint), "Give the job with --jar");
    assertRefused(run("check", checkpoint, "--main=Typo"), "Cannot find the main method of Typo");
    assertRefused(run("savepoint", missing, folder.resolve("new")), "There is no commit at");
    assertRefused(run("savepoint", checkpoint, checkpoint), "holds a commit already");

    assertRefused(
        run("savepoint", checkpoint, checkpoint.resolve("inner")), "is inside the checkpoint");
    assertThat(folder.toFile().list()).containsExactly("checkpoint");
    awaitACount(job);
  }

  @Test
  void checkRefusesADrainedJobInTheWordsOfAStart() throws Exception {
    job.drain();
    job.waitUntilFinish();

    Outcome checked = check("--counterName=" + COUNTER);

    assertThat(checked.status()).isEqualTo(3);
    JsonNode verdict = new JsonMapper().readTree(checked.out());
    assertThatThrownBy(() -> start(COUNTER, "--checkpointLocation=" + checkpoint))
        .hasMessageContainingAll(
            "was drained", verdict.at("/problems/0").asText(), verdict.get("advice").asText());
  }

  @Test
  void eraseChecksFirstAndRefusesARunningJobAndPins() throws IOException {
    String key = "--key=" + CountingJob.KEY;
    assertThat(run("erase", checkpoint, key).out())
        .contains("Would erase:", "values: 2", "timers: 1", "Out of reach", "Nothing was changed");
    assertRefused(run("erase", checkpoint, key, "--apply"), "it is renewing its lease");
    assertRefused(run("erase", checkpoint, key, "--transform=Typo"), "has no state of \"Typo\"");
    assertRefused(run("move-source", checkpoint, "--to-time=noon"), "with its zone");
    awaitACount(job);
    job.cancel();
    job.waitUntilFinish();
    try (CheckpointReader reader = CheckpointReader.open(checkpoint.toString())) {
      var unused = reader.pin(null);
    }
    assertRefused(run("erase", checkpoint, key, "--apply", "--take-over"), "--break-pins");
    Outcome erased = run("erase", checkpoint, key, "--apply", "--take-over", "--break-pins");
    assertThat(erased.status()).as(erased.toString()).isZero();
    assertThat(run("state", checkpoint).out()).isEmpty();
    awaitACount(start(COUNTER, "--checkpointLocation=" + checkpoint));
    assertThat(Collections.min(COUNTS)).isOne();
  }

  @Test
  void resumeLetsAStandbyGoOnWithAStoppedJob() throws IOException {
    assertThat(run("resume", checkpoint).out()).contains("is not stopped");
    assertRefused(run("resume", folder.resolve("typo")), "There is no commit");
    job.cancel();
    PipelineResult standby = start(COUNTER, "--checkpointLocation=" + checkpoint, "--standby");
    assertThat(run("inspect", checkpoint).out()).contains("stopped on purpose");

    assertThat(run("resume", checkpoint).out()).contains("The stop is lifted");

    awaitACount(standby);
    assertThat(run("inspect", checkpoint).out()).doesNotContain("stopped on purpose");
  }

  @Test
  void damageIsNamedWithAStatusOfItsOwn() throws IOException {
    job.cancel();
    Files.move(checkpoint.resolve("data"), folder.resolve("lost"));
    Outcome checked = run("check", checkpoint, "--main=Unused");
    assertThat(checked.status()).isEqualTo(1);
    assertThat(checked.err()).contains(".changelog is missing");
    for (File record : checkpoint.resolve("commits").toFile().listFiles()) {
      Files.writeString(record.toPath(), "junk");
    }

    Outcome outcome = run("inspect", checkpoint);

    assertThat(outcome.status()).isEqualTo(1);
    assertThat(outcome.err()).contains(".commit is damaged").doesNotContain("\tat ");
  }

  private static void assertRefused(Outcome outcome, String cause) {
    assertThat(outcome.status()).isEqualTo(2);
    assertThat(outcome.err()).contains(cause).hasLineCount(1);
  }

  private static Outcome run(Object... arguments) {
    StringWriter out = new StringWriter();
    StringWriter err = new StringWriter();
    int status =
        Main.commandLine()
            .setOut(new PrintWriter(out, true))
            .setErr(new PrintWriter(err, true))
            .execute(Arrays.stream(arguments).map(Object::toString).toArray(String[]::new));
    return new Outcome(status, out.toString(), err.toString());
  }

  private Outcome check(String... jobOptions) throws Exception {
    Stream<Object> command =
        Stream.of(
            "check",
            checkpoint,
            "--json",
            "--jar=" + JOB_CLASSES,
            "--main=" + CountingJob.class.getName(),
            "--");
    return runWithoutTheJob(Stream.concat(command, Stream.of(jobOptions)).toArray());
  }

  /** In a JVM that lacks the job's classes, as that of bin/strobe does. */
  private Outcome runWithoutTheJob(Object... arguments) throws Exception {
    String classPath =
        System.getProperty("java.class.path").replace(JOB_CLASSES + File.pathSeparator, "");
    List<String> command =
        new ArrayList<>(
            List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-cp",
                classPath,
                Main.class.getName()));
    Stream.of(arguments).forEach(argument -> command.add(argument.toString()));
    Path out = folder.resolve("out");
    Path err = folder.resolve("err");
    int status =
        new ProcessBuilder(command)
            .redirectOutput(out.toFile())
            .redirectError(err.toFile())
            .start()
            .waitFor();
    return new Outcome(status, Files.readString(out), Files.readString(err));
  }

  private PipelineResult start(String counterName, String... options) {
    List<String> arguments = new ArrayList<>(List.of(options));
    arguments.addAll(
        List.of(
            "--counterName=" + counterName,
            "--runner=StrobeRunner",
            "--blockOnRun=false",
            "--parallelism=2",
            "--epochMillis=200"));
    COUNTS.clear();
    PipelineResult started = CountingJob.start(arguments.toArray(String[]::new));
    jobs.add(started);
    return started;
  }

  /** The console's verdict is up to a second old. */
  private void awaitExitStatus(PipelineResult running, int port, int expected) {
    await(running, () -> run("status", port).status() == expected);
  }

  private static void await(PipelineResult running, BooleanSupplier condition) {
    while (!condition.getAsBoolean()) {
      assertThat(running.waitUntilFinish(Duration.millis(100))).isNull();
    }
  }

  private static void awaitACount(PipelineResult running) {
    for (int before = COUNTS.size(); COUNTS.size() == before; ) {
      assertThat(running.waitUntilFinish(Duration.millis(10))).isNull();
    }
    assertThat(running.getState()).isEqualTo(State.RUNNING);
  }
}

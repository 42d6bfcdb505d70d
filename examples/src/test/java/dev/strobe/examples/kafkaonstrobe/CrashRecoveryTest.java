package dev.strobe.examples.kafkaonstrobe;

import static dev.strobe.examples.testing.SharedKafka.KAFKA;
import static dev.strobe.runner.ExecutionMode.MICRO_BATCH;
import static dev.strobe.runner.ExecutionMode.REAL_TIME;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.json.JsonMapper;
import dev.strobe.examples.testing.ChildJvm;
import dev.strobe.examples.testing.OutputFiles;
import dev.strobe.examples.testing.Topic;
import dev.strobe.runner.ExecutionMode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Kills the fraud job with SIGKILL while payments flow, three times over, and lets a fourth run
 * finish. Files must be exact. Kafka output may repeat, but must be neither short nor wrong.
 *
 * <p>{@code -Dstrobe.crashSeed=N} picks other payments and other moments.
 */
class CrashRecoveryTest {
  private static final long SEED = Long.getLong("strobe.crashSeed", 1);
  private static final int EPOCH_MILLIS = 200;

  private final Topic payments = Topic.create(3);
  private final Topic alerts = Topic.create(1);
  private final Topic rejects = Topic.create(1);
  private final Ledger ledger = new Ledger(payments, SEED);
  private final Map<Path, FileTime> published = new HashMap<>();

  @TempDir Path checkpoint;
  @TempDir Path output;

  private record Run(ExecutionMode mode, int parallelism) {}

  @InBothModes
  void nothingIsLostOrCountedTwice(ExecutionMode mode) throws Exception {
    killAllButTheLast(Collections.nCopies(4, new Run(mode, 2)));
  }

  @Test
  void nothingIsLostOrCountedTwiceWhenModeAndParallelismChangeBetweenRuns() throws Exception {
    killAllButTheLast(
        List.of(
            new Run(REAL_TIME, 2),
            new Run(MICRO_BATCH, 3),
            new Run(REAL_TIME, 1),
            new Run(MICRO_BATCH, 4)));
  }

  private void killAllButTheLast(List<Run> runs) throws Exception {
    Random moments = new Random(SEED + runs.toString().hashCode());
    for (Run run : runs.subList(0, runs.size() - 1)) {
      // More than a minute's worth, so that this run has files of its own to write.
      ledger.send(300);
      try (ChildJvm job = start(run)) {
        killAfterProgress(job, moments.nextInt(4 * EPOCH_MILLIS));
      }
      checkThatNoFileWasWrittenAgain();
    }

    ledger.send(300);
    ledger.closeEveryMinute();
    try (ChildJvm job = start(runs.get(runs.size() - 1))) {
      checkResults(job);
    }
    checkThatNoFileWasWrittenAgain();
  }

  private void killAfterProgress(ChildJvm job, int millisAfterProgress) {
    int filesBefore = published.size();
    job.eventually(() -> assertThat(OutputFiles.in(output)).hasSizeGreaterThan(filesBefore));
    long moment = System.nanoTime() + millisAfterProgress * 1_000_000L;
    do {
      ledger.send(1);
    } while (System.nanoTime() - moment < 0);
    job.kill();
  }

  private void checkResults(ChildJvm job) throws IOException {
    Map<String, List<String>> files = ledger.expectedFiles();
    Set<String> suspicious = ledger.expectedAlerts();
    Set<String> garbled = ledger.expectedRejects();
    assertThat(suspicious).isNotEmpty();

    job.eventually(() -> assertThat(OutputFiles.in(output)).hasSameSizeAs(files.keySet()));
    job.eventually(() -> assertThat(distinct(alerts, "id")).containsAll(suspicious));
    job.eventually(() -> assertThat(distinct(rejects, "value")).containsAll(garbled));
    job.kill();

    assertThat(OutputFiles.linesByName(output)).containsExactlyInAnyOrderEntriesOf(files);
    assertThat(distinct(alerts, "id")).hasSameElementsAs(suspicious);
    assertThat(distinct(rejects, "value")).hasSameElementsAs(garbled);
  }

  /** A job that ignored its checkpoint and began again would reach the same results, but not so. */
  private void checkThatNoFileWasWrittenAgain() throws IOException {
    Map<Path, FileTime> now = new HashMap<>();
    for (Path file : OutputFiles.in(output)) {
      now.put(file, Files.getLastModifiedTime(file));
    }
    assertThat(now.entrySet()).containsAll(published.entrySet());
    published.putAll(now);
  }

  private ChildJvm start(Run run) throws IOException {
    return ChildJvm.start(
        AuditedFraudJob.class,
        "--runner=StrobeRunner",
        "--executionMode=" + run.mode(),
        "--parallelism=" + run.parallelism(),
        "--epochMillis=" + EPOCH_MILLIS,
        "--checkpointLocation=" + checkpoint,
        "--bootstrapServers=" + KAFKA.bootstrapServers(),
        "--paymentsTopic=" + payments.name(),
        "--alertsTopic=" + alerts.name(),
        "--rejectsTopic=" + rejects.name(),
        "--output=" + output);
  }

  private static Set<String> distinct(Topic topic, String field) throws IOException {
    JsonMapper json = new JsonMapper();
    Set<String> values = new HashSet<>();
    for (String record : topic.values()) {
      values.add(json.readTree(record).path(field).asText());
    }
    return values;
  }
}

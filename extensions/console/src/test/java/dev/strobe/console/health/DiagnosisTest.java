package dev.strobe.console.health;

import static dev.strobe.console.health.Condition.BEHIND;
import static dev.strobe.console.health.Condition.FAILING;
import static dev.strobe.console.health.Condition.HEALTHY;
import static dev.strobe.console.health.Condition.HUNG;
import static dev.strobe.console.health.Condition.STALLED;
import static dev.strobe.console.health.Condition.STARTING;
import static dev.strobe.console.health.Condition.UNKNOWN;
import static org.assertj.core.api.Assertions.assertThat;

import dev.strobe.execution.epoch.JobStats.Wait;
import dev.strobe.execution.epoch.JobStats.Waits;
import dev.strobe.execution.inspect.TaskTime;
import dev.strobe.execution.operator.Clock;
import dev.strobe.execution.operator.Gauges;
import dev.strobe.execution.task.TaskId;
import dev.strobe.execution.task.TaskStatus;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

/** Each test plays a job's history, one second at a time, by changing these fields. */
class DiagnosisTest {
  private static final List<List<String>> STAGES =
      List.of(List.of("Read"), List.of("Parse", "Enrich", "Write"));

  private final Random random = new Random(1);
  private long now = -5000;
  private Diagnosis diagnosis = new Diagnosis(new Diagnosis.Subject(false, 30_000, STAGES), now);
  private Health last = Health.STARTING;

  private boolean hasEndedAnEpoch = true;
  private Wait barrier = Wait.NONE;
  private Wait commit = Wait.NONE;
  private boolean hasTasks = true;
  private boolean answers = true;
  private long elements;
  private long heldBackNanos;
  private long restarts;
  private Map<String, Integer> letters = Map.of();
  private @Nullable Long backlog = 0L;
  private @Nullable Long lag;
  private boolean isReading = true;
  private @Nullable String bottleneck;

  @Test
  void anIdleJobIsHealthyHoweverFarItsWatermarkLags() {
    isReading = false;
    backlog = null;
    // A reader that blocks until a record comes looks busy.
    bottleneck = "Read";
    assertThat(play(3600, second -> lag = 1000L * second)).containsExactly(HEALTHY);
    backlog = 80L;
    assertThat(play(3600, second -> lag = 1000L * second)).containsExactly(HEALTHY);
    assertThat(last.summary()).isNull();
  }

  @Test
  void theNoisyBacklogOfAJobThatKeepsUpIsHealthy() {
    assertThat(play(20_000, second -> backlog = 5_000_000L + random.nextInt(20_000_000)))
        .containsExactly(HEALTHY);
  }

  @Test
  void aBacklogGrowsStaysAndShrinksWithoutFlicker() {
    bottleneck = "Enrich";
    assertThat(play(100, second -> backlog = noisy(10_000_000 + 1_000_000L * second)))
        .containsExactly(HEALTHY, BEHIND);
    assertThat(last.summary())
        .isEqualTo(
            "The job is behind, and \"Enrich\" is its bottleneck: its backlog of 109 MB grows by 60 MB a minute, so at this rate it will never catch up.");
    assertThat(play(100, second -> backlog = noisy(110_000_000))).containsExactly(BEHIND);
    assertThat(last.summary()).endsWith("110 MB neither grows nor shrinks.");
    assertThat(play(100, second -> backlog = noisy(110_000_000 - 200_000L * second)))
        .containsExactly(BEHIND);
    assertThat(last.catchUpSeconds()).isBetween(430L, 470L);
    assertThat(last.summary()).containsPattern("is shrinking, .* caught up in about [78] min");
    backlog = 0L;
    assertThat(play(11, second -> {})).containsExactly(BEHIND, HEALTHY);
  }

  @Test
  void twoTransformsThatAreAsSlowDoNotTakeTurns() {
    backlog = 1_000_000L;
    List<String> named = new ArrayList<>();
    play(
        300,
        second -> {
          bottleneck = second % 7 < 3 + second / 30 % 2 ? "Parse" : "Enrich";
          if (last.transform() != null) {
            named.add(last.transform());
          }
        });
    assertThat(named.stream().distinct()).hasSize(1);
  }

  @Test
  void aLargeBacklogThatIsNotReadIsBehind() {
    backlog = 5_000_000L;
    isReading = false;
    play(30, second -> {});
    assertThat(last.summary())
        .isEqualTo("The job is behind: it reads nothing of its backlog of 5.0 MB.");
  }

  @Test
  void withoutABacklogTheWatermarkOfABusyJobTells() {
    backlog = null;
    bottleneck = "Enrich";
    play(60, second -> lag = 659_000L - 1000L * second);
    assertThat(last.summary())
        .endsWith("lag of 10 min is shrinking, and it will be caught up in about 10 min.");
  }

  @Test
  void oneRestartIsForgivenAfterHalfAMinuteOfWork() {
    restarts = 1;
    hasEndedAnEpoch = false;
    assertThat(play(100, second -> {})).containsExactly(FAILING);
    assertThat(last.summary())
        .isEqualTo("The job has failed with IOException in \"Write\", and has restarted once.");
    hasEndedAnEpoch = true;
    assertThat(play(1, second -> {})).containsExactly(HEALTHY);
    restarts = 2;
    assertThat(play(31, second -> {})).containsExactly(FAILING, HEALTHY);
  }

  @Test
  void aSlowCrashLoopIsFailingBetweenItsCrashesToo() {
    play(241, second -> restarts = 1L + second / 120);
    assertThat(play(3600, second -> restarts = 3L + (second + 1) / 120)).containsExactly(FAILING);
    assertThat(last.summary()).contains("has restarted 33 times, last after IOException");
    assertThat(play(241, second -> {})).containsExactly(FAILING, HEALTHY);
  }

  @Test
  void restartsThatMakeDeadLettersAreNoLoopUnlessTheLettersAreAnotherSteps() {
    for (int i = 1; i <= 10; i++) {
      restarts = i;
      assertThat(play(2, second -> {})).containsExactly(FAILING);
      letters = Map.of("Write/Map", i);
      assertThat(play(118, second -> {})).containsExactly(FAILING, HEALTHY);
    }
    IntConsumer crash =
        second -> {
          restarts += second % 120 == 0 ? 1 : 0;
          letters = Map.of("Write/Map", 10, "Parse", (int) restarts);
        };
    play(240, crash);
    assertThat(play(1200, crash)).containsExactly(FAILING);
  }

  @Test
  void aCallThatNeverReturnsStallsAndThenHangs() {
    // Even on the first element, which must not pass for a long restore.
    hasEndedAnEpoch = false;
    answers = false;
    assertThat(play(40, second -> {})).containsExactly(HEALTHY, STALLED);
    assertThat(play(565, second -> {})).containsExactly(STALLED, HUNG);
    assertThat(last.summary())
        .isEqualTo(
            "The job is hung: task 3 of \"Enrich\" has made no progress for 10 min, in Fn.process.");
  }

  @Test
  void aSlowTaskAndOneUnderBackPressureNeverHang() {
    answers = false;
    assertThat(play(2000, second -> elements = second / 20)).containsExactly(HEALTHY);
    assertThat(play(2000, second -> heldBackNanos = second)).containsExactly(HEALTHY);
  }

  @Test
  void aPauseOfTheWholeProcessIsNoHang() {
    answers = false;
    assertThat(play(3, second -> now += second == 2 ? 3_600_000 : 0)).containsExactly(HEALTHY);
  }

  @Test
  void aRestoreOfAnHourIsOnlyStarting() {
    hasEndedAnEpoch = false;
    answers = false;
    elements = Gauges.UNKNOWN;
    assertThat(play(3600, second -> barrier = new Wait(1000L * second, 0)))
        .containsExactly(STARTING);
    assertThat(last.summary())
        .contains(
            "starting for 60 min",
            "the stage from \"Parse\" to \"Write\"",
            "restoring or setting up");
    answers = true;
    elements = 0;
    assertThat(play(2, second -> {})).containsExactly(HEALTHY);
  }

  @Test
  void rareCommitsAreAStallBetweenThemToo() {
    bottleneck = "Enrich";
    assertThat(
            play(450, second -> barrier = new Wait(second % 45 * 1000L, second < 45 ? 0 : 44_000)))
        .containsExactly(HEALTHY, STALLED);
    assertThat(last.summary()).contains("for the records that are queued for \"Enrich\"");
    barrier = new Wait(0, 200);
    assertThat(play(1, second -> {})).containsExactly(HEALTHY);
  }

  @Test
  void slowStorageAndLostTasksAreStalls() {
    assertThat(play(41, second -> commit = new Wait(1000L * second, 5)))
        .containsExactly(HEALTHY, STALLED);
    assertThat(last.summary())
        .isEqualTo(
            "The job is stalled: its next commit has waited 40 s for the checkpoint's storage.");
    commit = Wait.NONE;
    hasTasks = false;
    assertThat(play(30, second -> {})).containsExactly(HEALTHY, STALLED);
  }

  @Test
  void aBatchJobMayTakeLongAndIsNeverHung() {
    diagnosis = new Diagnosis(new Diagnosis.Subject(true, 30_000, STAGES), now);
    hasEndedAnEpoch = false;
    bottleneck = "Enrich";
    backlog = 1_000_000L;
    assertThat(play(3600, second -> barrier = new Wait(1000L * second, 0)))
        .containsExactly(HEALTHY);
    answers = false;
    assertThat(play(3600, second -> {})).containsExactly(HEALTHY, STALLED);
  }

  @Test
  void aVerdictExpiresUnlessTheJobHasYetToStart() {
    LatestHealth latest =
        new LatestHealth(
            new Clock() {
              @Override
              public long millis() {
                return now;
              }

              @Override
              public long nanos() {
                return now * 1_000_000;
              }
            });
    now += 3_600_000;
    assertThat(latest.get().condition()).isEqualTo(STARTING);
    latest.set(Health.HEALTHY);
    now += 14_000;
    assertThat(latest.get().condition()).isEqualTo(HEALTHY);
    now += 1000;
    assertThat(latest.get().condition()).isEqualTo(UNKNOWN);
  }

  private long noisy(long bytes) {
    return bytes + random.nextInt(400_000);
  }

  /** Returns each condition that the job has passed through. */
  private List<Condition> play(int seconds, IntConsumer eachSecond) {
    List<Condition> passed = new ArrayList<>();
    for (int second = 0; second < seconds; second++) {
      now += 1000;
      eachSecond.accept(second);
      TaskStatus task =
          new TaskStatus(
              new TaskId(1, 3),
              List.of(),
              heldBackNanos,
              answers,
              answers ? null : "Fn.process",
              elements,
              new TaskTime(List.of(0L, now, 0L), 0, 0, 0, 0));
      last =
          diagnosis.update(
              new Vitals(
                  now,
                  new Waits(hasEndedAnEpoch, 1, barrier, commit),
                  hasTasks ? List.of(task) : List.of(),
                  restarts,
                  restarts == 0 ? null : new Vitals.Failure("Write", "Write/Map", "IOException"),
                  letters,
                  new Vitals.Load(
                      backlog,
                      lag,
                      isReading,
                      bottleneck == null
                          ? null
                          : new Bottleneck(bottleneck, !bottleneck.equals("Read")))));
      if (passed.isEmpty() || passed.get(passed.size() - 1) != last.condition()) {
        passed.add(last.condition());
      }
    }
    return passed;
  }
}

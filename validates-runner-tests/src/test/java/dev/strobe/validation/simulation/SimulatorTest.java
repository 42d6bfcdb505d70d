package dev.strobe.validation.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.strobe.validation.support.StrobeOnly;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * {@code -Dstrobe.seed=N} replays one run, and {@code -Dstrobe.simulatorLog=info} shows its log.
 */
@StrobeOnly("the simulator")
class SimulatorTest {
  private static final int SEEDS = 200;

  /** The most seeds that a test tries while it has not yet seen every fault that it needs. */
  private static final int MOST_SEEDS = 1000;

  private static final List<String> STANDBY_FAULTS =
      List.of(
          Simulator.TAKEOVER,
          Simulator.WRONG_GUESS,
          Simulator.RESUMED,
          Simulator.STARTED_BY_HAND,
          RoleChecker.HAND_OVER,
          RoleChecker.STOPPED,
          RoleChecker.DRAIN_GOES_ON,
          RoleChecker.SCALE_LASTS,
          SimulatedBackend.WARM_START,
          SimulatedBackend.CUT_START,
          SimulatedBackend.PREPARED_START,
          SimulatedBackend.TOO_LATE,
          SimulatedJob.WAITS_AGAIN,
          SimulatedJob.SEES_THE_END,
          SimulatedJob.LEASE_SEES_RIVAL,
          SimulatedJob.LETS_GO,
          SimulatedJob.NEW_PARALLELISM,
          SimulatedJob.NEW_MODE,
          SimulatedJob.RESCALE_FAILS,
          SimulatedStandby.LOSES,
          SimulatedProcess.STOP_MEETS_CLAIM,
          SimulatedProcess.DIES_ACROSS_A_STOP,
          SkewedClock.JUMPS_AHEAD,
          SkewedClock.JUMPS_BACK,
          SkewedClock.LEAPS,
          SkewedClock.RACES,
          "crash in an owner",
          "pause in an owner",
          "cut_off in an owner",
          "drain in an owner",
          "crash in a standby",
          "pause in a standby",
          "cut_off in a standby",
          "hand_over in a standby");

  @TempDir Path scratch;

  @Test
  void everyRecordCountsExactlyOnceThroughEveryFault()
      throws InterruptedException, ExecutionException {
    Long only = Long.getLong("strobe.seed");
    if (only != null) {
      faultsOfSoundRun(only, scratch);
    } else {
      Set<String> unseen = new TreeSet<>(everyFault());
      Set<Plans.Shape> planned = new HashSet<>();
      List<Long> seeds = new ArrayList<>();
      for (long seed = 0; seeds.size() < MOST_SEEDS; seed++) {
        // Planning takes as long as a run, so the search for the rarest faults plans no more.
        Plans.Shape shape = Plans.Shape.pick(new Environment(seed).random, true);
        if (seeds.size() < SEEDS || planned.contains(shape)) {
          planned.add(shape);
          seeds.add(seed);
        }
      }
      ExecutorService threads = Executors.newFixedThreadPool(SimulatorSoak.THREADS);
      try {
        List<Future<Set<String>>> runs =
            seeds.stream()
                .map(seed -> threads.submit(() -> faultsOfSoundRun(seed, scratch)))
                .toList();
        for (int i = 0; i < SEEDS || (i < MOST_SEEDS && !unseen.isEmpty()); i++) {
          unseen.removeAll(runs.get(i).get());
        }
        runs.forEach(run -> run.cancel(false));
        threads.shutdown();
        // Runs under way still use the scratch folder.
        assertThat(threads.awaitTermination(10, TimeUnit.MINUTES)).isTrue();
      } finally {
        threads.shutdownNow();
      }
      assertThat(unseen).isEmpty();
    }
  }

  @Test
  void aSeedReplaysItsRunExactly() throws InterruptedException {
    Set<Long> traces = new HashSet<>();
    for (long seed = 0; seed < 24; seed++) {
      Simulator.Report first = Simulator.run(seed, Simulator.Bug.NONE, scratch);

      assertThat(Simulator.run(seed, Simulator.Bug.NONE, scratch)).isEqualTo(first);
      assertThat(traces.add(first.trace())).isTrue();
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"FINALIZE_BEFORE_COMMIT", "SKIP_OWNERSHIP_CHECK"})
  void theCheckerCatchesAPlantedBug(Simulator.Bug bug) throws InterruptedException {
    boolean lost = false;
    boolean duplicated = false;
    for (long seed = 0; seed < MOST_SEEDS && !(lost && duplicated); seed++) {
      Checker.Verdict verdict = Simulator.run(seed, bug, scratch).verdict();
      lost |= verdict.lost().stream().anyMatch(line -> line.startsWith("record"));
      duplicated |= verdict.extra().stream().anyMatch(line -> line.startsWith("record"));
    }

    assertThat(lost).as("a record is lost").isTrue();
    assertThat(duplicated).as("a record is duplicated").isTrue();
  }

  @Test
  void eachWriterThatReliesOnAShuffleGoesWrongIfThatIsNotStable() throws InterruptedException {
    assertEachRepeatsARecord(
        Simulator.Bug.UNSTABLE_SHUFFLES,
        EnumSet.of(
            Output.AFTER_RESHUFFLE,
            Output.AFTER_REDISTRIBUTE,
            Output.BATCH_WRITER,
            Output.TABLE_WRITER));
  }

  @Test
  void everyOutputGoesWrongIfItIsWrittenBeforeItsCommit() throws InterruptedException {
    assertEachRepeatsARecord(Simulator.Bug.FINALIZE_BEFORE_COMMIT, EnumSet.allOf(Output.class));
  }

  @Test
  void aShardOvertakesItsParentIfItDoesNotWaitForTheCommit() throws InterruptedException {
    boolean overtaken = false;
    for (long seed = 0; seed < MOST_SEEDS && !overtaken; seed++) {
      overtaken =
          Plans.Shape.pick(new Environment(seed).random, true).sharded()
              && Simulator.run(seed, Simulator.Bug.SHARD_ENDS_BEFORE_COMMIT, scratch)
                  .verdict()
                  .extra()
                  .stream()
                  .anyMatch(line -> line.startsWith(ShardOrderFn.OUT_OF_ORDER));
    }
    assertThat(overtaken).isTrue();
  }

  @Test
  void theCheckerCatchesTasksThatWorkOnAfterAStop() {
    assertThatThrownBy(() -> runUntilOneFails(Simulator.Bug.WORK_AFTER_A_STOP))
        .rootCause()
        .hasMessageMatching("(User code runs|A record is read again) .* stop");
  }

  @Test
  void theCheckerCatchesAStopThatIsLostWithAStandby() {
    assertThatThrownBy(() -> runUntilOneFails(Simulator.Bug.CLAIM_ENDS_A_STOP))
        .rootCause()
        .hasMessage("A standby revives a job that was stopped on purpose");
  }

  private void runUntilOneFails(Simulator.Bug bug) throws InterruptedException {
    for (long seed = 0; seed < MOST_SEEDS; seed++) {
      Simulator.run(seed, bug, scratch);
    }
  }

  private void assertEachRepeatsARecord(Simulator.Bug bug, Set<Output> outputs)
      throws InterruptedException {
    Set<Output> left = EnumSet.copyOf(outputs);
    for (long seed = 0; seed < MOST_SEEDS && !left.isEmpty(); seed++) {
      Output output = Plans.Shape.pick(new Environment(seed).random, true).output();
      if (left.contains(output)
          && Simulator.run(seed, bug, scratch).verdict().extra().stream()
              .anyMatch(line -> line.startsWith("record"))) {
        left.remove(output);
      }
    }
    assertThat(left).isEmpty();
  }

  /** Requires the run to be exactly once, and returns all that happened in it. */
  static Set<String> faultsOfSoundRun(long seed, Path scratch) throws InterruptedException {
    Simulator.Report report = Simulator.run(seed, Simulator.Bug.NONE, scratch);
    assertThat(report.verdict().isExactlyOnce()).as("%s", report).isTrue();
    Set<String> faults = new HashSet<>(report.faults());
    report.shape().segments().forEach(segment -> faults.add(segment.name()));
    faults.add(report.shape().output().name());
    return faults;
  }

  static List<String> everyFault() {
    List<String> faults =
        new ArrayList<>(
            List.of(
                "runs in real time",
                "runs micro-batches",
                "user code fails",
                "restart in the same process",
                "task is retried alone",
                "task is raced",
                "stop",
                "crash between steps",
                "pause between steps",
                "pause at created commit",
                "old owner stops",
                "disk fills up",
                "write is torn",
                "write is delayed",
                "reply is lost",
                "storage is slow",
                "storage is unavailable",
                "storage fails for good",
                "commits come on demand",
                SmallQueues.LIMIT_REACHED,
                ImportedOutput.IMPORTED,
                "idle commit is skipped",
                "shard waits for another task",
                "preparer fails",
                "sink is unavailable",
                "sink's reply is lost",
                "sink turns away a rival",
                Poison.NAMED_OUTAGE,
                Poison.OPAQUE_OUTAGE,
                LetterDesk.DISCARDED,
                LetterDesk.FAILS_AGAIN,
                LetterDesk.KEPT));
    faults.addAll(STANDBY_FAULTS);
    Stream.of("pause", "cut_off", "hand_over").forEach(kind -> faults.add(kind + " in a rescale"));
    PlannedFault.RESCALE_STEPS.forEach(step -> faults.add("crash at " + step));
    PlannedFault.LEASE_STEPS.forEach(step -> faults.add("crash at " + step));
    PlannedFault.LEAVING_STEPS.forEach(step -> faults.add("crash at " + step));
    for (Poison.Place place : Poison.Place.values()) {
      faults.addAll(List.of(Poison.fault(place), LetterChecker.FED_BACK + place));
    }
    PlannedFault.PREPARER_STEPS.forEach(step -> faults.add("crash at " + step));
    PlannedFault.SINK_STEPS.forEach(step -> faults.add("crash at " + step));
    Arrays.stream(Output.values()).forEach(output -> faults.add(output.name()));
    PlannedFault.RECOVERY_STEPS.forEach(step -> faults.add("crash at " + step));
    PlannedFault.COMMIT_STEPS.forEach(step -> faults.add("crash at " + step));
    Arrays.stream(Segment.values()).forEach(segment -> faults.add(segment.name()));
    return faults;
  }
}

package dev.strobe.validation.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.strobe.validation.support.StrobeOnly;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.stream.LongStream;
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

  @TempDir Path scratch;

  @Test
  void everyRecordCountsExactlyOnceThroughEveryFault() {
    Long only = Long.getLong("strobe.seed");
    if (only != null) {
      faultsOfSoundRuns(LongStream.of(only), scratch);
    } else {
      Set<String> unseen = new TreeSet<>(everyFault());
      for (long seed = 0; seed < SEEDS || (seed < MOST_SEEDS && !unseen.isEmpty()); seed++) {
        unseen.removeAll(faultsOfSoundRuns(LongStream.of(seed), scratch));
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

  /** Requires each run to be exactly once, and returns all that happened in any of them. */
  static Set<String> faultsOfSoundRuns(LongStream seeds, Path scratch) {
    Set<String> faults = new ConcurrentSkipListSet<>();
    seeds.forEach(
        seed -> {
          try {
            Simulator.Report report = Simulator.run(seed, Simulator.Bug.NONE, scratch);
            assertThat(report.verdict().isExactlyOnce()).as("%s", report).isTrue();
            faults.addAll(report.faults());
            report.shape().segments().forEach(segment -> faults.add(segment.name()));
            faults.add(report.shape().output().name());
          } catch (InterruptedException e) {
            throw new AssertionError(e);
          }
        });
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

package dev.strobe.validation.upgrade;

import static org.assertj.core.api.Assertions.assertThat;

import dev.strobe.validation.support.InBothModes;
import dev.strobe.validation.support.Job;
import dev.strobe.validation.support.Recording;
import dev.strobe.validation.support.StrobeOnly;
import java.util.HashSet;
import java.util.Random;
import java.util.Set;

/**
 * Crashes, rescales, switches mode and edits at random. {@code -Dstrobe.upgrades=N} tries N seeds
 * in each mode.
 */
@StrobeOnly("checkpoints")
class RandomUpgradeTest {
  private static final int STARTS = 7;

  @InBothModes
  void resultsAreThoseOfAnUninterruptedRun(Job job) {
    Set<EveryStepJob.Result> expected = EveryStepJob.uninterrupted(job);
    assertThat(expected.stream().map(EveryStepJob.Result::step).distinct()).hasSize(13);
    for (int i = 0; i < Integer.getInteger("strobe.upgrades", 4); i++) {
      long seed = 100L * i + job.toString().length();
      Numbers.reset();
      job.with(
          "--checkpointLocation=" + job.folder().resolve("seed-" + seed),
          "--transformNameMapping={}",
          "--dropState=Audit",
          Rows.NOTE_IS_DROPPED);
      assertThat(runWithChanges(job, new Random(seed)))
          .as("seed %d", seed)
          .containsExactlyInAnyOrderElementsOf(expected);
    }
  }

  private static Set<EveryStepJob.Result> runWithChanges(Job job, Random random) {
    Recording<EveryStepJob.Result> results = new Recording<>();
    EveryStepJob code = EveryStepJob.FIRST;
    for (int start = 0; start < STARTS; start++) {
      job.start(code.into(results));
      Numbers.allowMore(random, 120);
      if (start == 0 || random.nextBoolean()) {
        job.await(() -> assertThat(Numbers.areCommitted()).isTrue());
        Numbers.allowMore(random, 30);
      }
      job.stop();
      code = edit(code, job, random, start);
      reconfigure(job, random);
    }
    Numbers.allowUpTo(Numbers.TOTAL);
    job.start(code.into(results));
    job.awaitDone();
    assertThat(job.counter("droppedDueToLateness")).isZero();
    return new HashSet<>(results.items());
  }

  private static EveryStepJob edit(EveryStepJob code, Job job, Random random, int start) {
    String prefix = code.prefix();
    if (random.nextInt(3) == 0) {
      prefix = "Main " + start;
      job.with("--transformNameMapping={\"%s\":\"%s\"}".formatted(code.prefix(), prefix));
    }
    job.with("--acceptChange=" + prefix + ":version");
    int version =
        Math.min(Rows.LAST_VERSION, code.schemaVersion() + (random.nextInt(3) == 0 ? 1 : 0));
    return new EveryStepJob(version, prefix, random.nextBoolean(), random.nextBoolean());
  }

  private static void reconfigure(Job job, Random random) {
    job.with(
        "--parallelism=" + (1 + random.nextInt(5)),
        "--executionMode=" + (random.nextBoolean() ? "REAL_TIME" : "MICRO_BATCH"),
        "--epochMillis=25",
        "--memoryMegabytes=" + (random.nextInt(4) == 0 ? 1 : 256));
  }
}

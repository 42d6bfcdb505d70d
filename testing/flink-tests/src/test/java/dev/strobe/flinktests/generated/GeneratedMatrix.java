package dev.strobe.flinktests.generated;

import static org.assertj.core.api.Assertions.assertThat;

import dev.strobe.flinktests.Fixtures;
import dev.strobe.flinktests.FlinkLine;
import dev.strobe.flinktests.Setup;
import dev.strobe.flinktests.StoppedJob;
import java.io.IOException;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Moves generated pipelines from each line and backend of real Flink, compressed or not. */
class GeneratedMatrix {
  private static final List<FlinkLine> LINES = List.of(FlinkLine.values());
  private static final int COMBINATIONS = LINES.size() * 4;
  private static final long FIRST_SEED = Long.getLong("strobe.firstSeed", 0);
  private static final int SEEDS = Integer.getInteger("strobe.seeds", COMBINATIONS);
  private static final Census CENSUS = new Census();

  static LongStream seeds() {
    return LongStream.range(FIRST_SEED, FIRST_SEED + SEEDS);
  }

  @ParameterizedTest(name = "seed {0}")
  @MethodSource("seeds")
  void finishesOnStrobe(long seed) throws IOException, InterruptedException {
    Random random = GeneratedPipeline.random(-seed);
    int parallelism = 1 + random.nextInt(3);
    Setup setup =
        Setup.of(
            GeneratedPipeline.class.getName(),
            "seed=" + seed,
            "argument=8",
            "line=" + LINES.get((int) (seed / 4 % LINES.size())),
            "backend=" + (seed % 2 == 0 ? "heap" : "rocksdb"),
            "compressed=" + (seed / 2 % 2 == 1),
            "parallelism=" + parallelism,
            "stop=" + (random.nextInt(3) == 0 ? "paused" : "flowing"));
    StoppedJob job = StoppedJob.onFlink(setup);
    // Where a stop falls depends on timing, so a seed alone may not repeat a failure.
    Fixtures.save(Fixtures.scratch("seed-" + seed), job);
    CENSUS.add(job);
    GeneratedRuns.assertFinishesOnStrobe(
        job,
        "--parallelism=" + ((parallelism + random.nextInt(3)) % 4 + 1),
        "--executionMode=" + (random.nextBoolean() ? "REAL_TIME" : "MICRO_BATCH"));
  }

  @AfterAll
  static void everyKindOfStateWasInASavepoint() {
    if (SEEDS >= COMBINATIONS) {
      assertThat(CENSUS.missing()).isEmpty();
    }
  }
}

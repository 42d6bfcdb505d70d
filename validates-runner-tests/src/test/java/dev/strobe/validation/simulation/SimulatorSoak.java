package dev.strobe.validation.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Run by {@code bin/soak simulator}. */
class SimulatorSoak {
  @Test
  @Timeout(value = 6, unit = TimeUnit.HOURS)
  void everyRecordCountsExactlyOnceUnderManySeeds(@TempDir Path scratch) {
    long first = Long.getLong("strobe.firstSeed", 0);
    AtomicLong started = new AtomicLong();
    LongStream seeds =
        LongStream.range(first, first + Long.getLong("strobe.seeds", 20_000))
            .peek(
                seed -> {
                  if (started.incrementAndGet() % 1000 == 0) {
                    System.out.println(started + " seeds");
                  }
                });

    assertThat(SimulatorTest.faultsOfSoundRuns(seeds.parallel(), scratch))
        .containsAll(SimulatorTest.everyFault());
  }
}

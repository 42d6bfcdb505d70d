package dev.strobe.validation.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletionService;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Run by {@code bin/soak simulator}. It goes on after a seed that fails, and lists them all. */
class SimulatorSoak {
  private static final long FIRST = Long.getLong("strobe.firstSeed", 0);
  private static final int SEEDS = Integer.getInteger("strobe.seeds", 100_000);

  /** More than the cores, because runs that use RocksDB mostly wait for the disk. */
  static final int THREADS = 2 * Runtime.getRuntime().availableProcessors();

  @Test
  @Timeout(value = 12, unit = TimeUnit.HOURS)
  void everyRecordCountsExactlyOnceUnderManySeeds(@TempDir Path scratch)
      throws InterruptedException {
    Map<String, Integer> counts = new TreeMap<>();
    List<String> failures = new ArrayList<>();
    long start = System.nanoTime();
    ExecutorService threads = Executors.newFixedThreadPool(THREADS);
    try {
      CompletionService<Set<String>> runs = new ExecutorCompletionService<>(threads);
      for (int i = 0; i < SEEDS; i++) {
        long seed = FIRST + i;
        var unused = runs.submit(() -> SimulatorTest.faultsOfSoundRun(seed, scratch));
      }
      for (int done = 1; done <= SEEDS; done++) {
        try {
          runs.take().get().forEach(fault -> counts.merge(fault, 1, Integer::sum));
        } catch (ExecutionException e) {
          e.getCause().printStackTrace(System.out);
          failures.add(e.getCause().getMessage());
        }
        if (done % 1000 == 0 || done == SEEDS) {
          System.out.printf(
              "%d seeds, %.1f a second, %d failed%n",
              done, done * 1e9 / (System.nanoTime() - start), failures.size());
        }
      }
    } finally {
      threads.shutdownNow();
    }

    counts.forEach((fault, seeds) -> System.out.printf("%8d %s%n", seeds, fault));
    assertThat(failures).isEmpty();
    assertThat(counts.keySet()).containsAll(SimulatorTest.everyFault());
  }
}

package dev.strobe.spark.autoscale;

import static org.assertj.core.api.Assertions.assertThat;

import dev.strobe.execution.scale.ExecutorRange;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;
import java.util.function.IntToDoubleFunction;
import java.util.function.LongToDoubleFunction;
import org.junit.jupiter.api.Test;

/** Each executor of the model handles 100 records a second. */
class AutoscalePolicyTest {
  private static final long MINUTE = 60_000;
  private static final long HOUR = 60 * MINUTE;

  /** A job with a queue before it, noisy input, and a pause for each change. */
  private static final class Model {
    final AutoscalePolicy policy = new AutoscalePolicy(new ExecutorRange(1, 40));
    final Random random;
    final List<Integer> sizes = new ArrayList<>();
    int executors = 1;
    double backlog;
    double noise = 0.1;
    double hotShare;
    boolean tellsBacklog = true;
    IntToDoubleFunction capacity = count -> 100.0 * count;
    long now;

    Model(long seed) {
      random = new Random(seed);
    }

    /** Returns the numbers of executors that it changed to. */
    List<Integer> run(long millis, LongToDoubleFunction rate) {
      sizes.clear();
      double seconds = AutoscalePolicy.PERIOD_MILLIS / 1e3;
      for (long end = now + millis; now < end; ) {
        now += AutoscalePolicy.PERIOD_MILLIS;
        double arriving = rate.applyAsDouble(now) * (1 + noise * (2 * random.nextDouble() - 1));
        double whole = capacity.applyAsDouble(executors);
        double most = whole / Math.max(1, hotShare * executors);
        double done = Math.min(most, arriving + backlog / seconds);
        backlog = Math.max(0, backlog + (arriving - done) * seconds);
        // Even a job that keeps up has a few records waiting.
        long bytes = tellsBacklog ? (long) (100 * (backlog + arriving * random.nextDouble())) : -1;
        policy
            .decide(executors, new Load(done / whole, done / most, done, bytes), now)
            .ifPresent(
                decision -> {
                  executors = decision.executors();
                  sizes.add(executors);
                  backlog += 2 * arriving;
                });
      }
      return List.copyOf(sizes);
    }
  }

  private static void forSeeds(Consumer<Model> test) {
    for (int seed = 0; seed < 40; seed++) {
      Model model = new Model(seed);
      model.tellsBacklog = seed % 4 != 0;
      test.accept(model);
    }
  }

  @Test
  void followsALoadThatRisesFivefoldAndFalls() {
    forSeeds(
        job -> {
          job.run(10 * MINUTE, at -> 100);
          int before = job.executors;
          assertThat(job.run(10 * MINUTE, at -> 500)).hasSizeBetween(1, 7);
          assertThat(job.backlog).isLessThan(1);
          assertThat(job.executors).isBetween(6, 12);
          assertThat(job.run(HOUR, at -> 500)).hasSizeLessThan(2);
          assertThat(job.run(10 * MINUTE, at -> 100))
              .isSortedAccordingTo(Comparator.reverseOrder());
          assertThat(job.executors).isBetween(2, before + 1);
        });
  }

  @Test
  void settlesAtAnySteadyLoadDespiteNoise() {
    forSeeds(
        job -> {
          job.noise = 0.3;
          double rate = 20 + 1500 * job.random.nextDouble();
          job.run(HOUR, at -> rate);
          assertThat(job.run(3 * HOUR, at -> rate)).hasSizeLessThan(3);
          assertThat(job.backlog).isLessThan(10 * rate);
        });
  }

  @Test
  void stopsChasingShortWaves() {
    forSeeds(
        job -> {
          long period = (2 + job.random.nextInt(7)) * MINUTE;
          LongToDoubleFunction waves = at -> at % period < period / 2 ? 500 : 100;
          job.run(HOUR, waves);
          assertThat(job.run(3 * HOUR, waves)).hasSizeLessThan(3);
        });
  }

  @Test
  void followsADailyWave() {
    forSeeds(
        job -> {
          LongToDoubleFunction day = at -> 600 - 500 * Math.cos(2 * Math.PI * at / (24 * HOUR));
          job.run(12 * HOUR, day);
          assertThat(job.executors).isGreaterThan(11);
          assertThat(job.run(12 * HOUR, day)).isSortedAccordingTo(Comparator.reverseOrder());
          assertThat(job.executors).isLessThan(4);
        });
  }

  @Test
  void addsFewExecutorsForAHotKey() {
    forSeeds(
        job -> {
          job.hotShare = 0.5;
          assertThat(job.run(3 * HOUR, at -> 400)).isSorted().allMatch(size -> size <= 4);
        });
  }

  @Test
  void givesBackExecutorsThatOnlyWaitForAService() {
    forSeeds(
        job -> {
          job.capacity = count -> Math.min(200, 100.0 * count);
          assertThat(job.run(2 * HOUR, at -> 400)).allMatch(size -> size <= 4);
          assertThat(job.run(3 * HOUR, at -> 400)).hasSizeLessThan(7);
        });
  }

  @Test
  void worksOffABacklogAfterARestartAndShrinksOnce() {
    forSeeds(
        job -> {
          job.backlog = 100 * 3600;
          List<Integer> sizes = job.run(HOUR, at -> 100);
          int peak = sizes.indexOf(Collections.max(sizes));
          assertThat(sizes.subList(0, peak + 1)).isSorted();
          assertThat(sizes.subList(peak, sizes.size()))
              .isSortedAccordingTo(Comparator.reverseOrder());
          assertThat(job.backlog).isLessThan(1);
          assertThat(job.executors).isBetween(2, 3);
        });
  }

  @Test
  void staysWithinItsRange() {
    Model job = new Model(0);
    job.run(HOUR, at -> 10_000);
    assertThat(job.executors).isEqualTo(40);
    job.run(5 * HOUR, at -> 0);
    assertThat(job.executors).isEqualTo(1);
  }
}

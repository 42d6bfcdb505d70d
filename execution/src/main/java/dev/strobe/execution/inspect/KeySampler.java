package dev.strobe.execution.inspect;

import dev.strobe.execution.operator.Clock;
import dev.strobe.execution.operator.Probe;
import java.nio.ByteBuffer;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;

/**
 * Finds the frequent keys of a step's input, with a Misra-Gries summary of a few hundred samples a
 * second. The gaps between samples are random, so that keys in a cycle get their fair share. Only
 * the task's thread calls it.
 */
final class KeySampler {
  private static final int COUNTERS = 64;
  private static final int REPORTED = 16;
  private static final int LONGEST_MEAN_GAP = 1 << 16;
  private static final long SHORT_PAUSE_NANOS = 1_000_000;
  private static final long LONG_PAUSE_NANOS = 4_000_000;
  private static final double HALF_LIFE_NANOS = 20e9;

  private final String keyedStep;
  private final Probe probe;
  private final Clock clock;
  private final SplittableRandom random;
  private final Map<ByteBuffer, Double> counts = new HashMap<>();

  /** For each counted key, the most elements that one of its samples has only stood in for. */
  private final Map<ByteBuffer, Double> guesses = new HashMap<>();

  private double total;
  private int meanGap = 1;
  private int gap = 1;
  private int countdown = 1;
  private long sampledAt;
  private long readAt;

  KeySampler(String keyedStep, Probe probe, Clock clock, long seed) {
    this.keyedStep = keyedStep;
    this.probe = probe;
    this.clock = clock;
    this.random = new SplittableRandom(seed);
    this.sampledAt = clock.nanos();
    this.readAt = sampledAt;
  }

  void offer(Object element) {
    if (--countdown <= 0) {
      sample(element);
    }
  }

  private void sample(Object element) {
    add(probe.keyOf(element), gap);
    long now = clock.nanos();
    if (now - sampledAt < SHORT_PAUSE_NANOS) {
      meanGap = Math.min(LONGEST_MEAN_GAP, meanGap + 1 + meanGap / 16);
    } else if (now - sampledAt > LONG_PAUSE_NANOS) {
      meanGap = Math.max(1, meanGap - 1 - meanGap / 16);
    }
    sampledAt = now;
    drawGap();
  }

  private void drawGap() {
    gap = random.nextInt(1, 2 * meanGap);
    countdown = gap;
  }

  private void add(byte @Nullable [] key, double weight) {
    total += weight;
    if (key != null) {
      counts.merge(ByteBuffer.wrap(key), weight, Double::sum);
      guesses.merge(ByteBuffer.wrap(key), weight - 1, Math::max);
    }
    if (counts.size() > COUNTERS) {
      double least = Collections.min(counts.values());
      counts.replaceAll((each, count) -> count - least);
      counts.values().removeIf(count -> count <= 0);
      guesses.keySet().retainAll(counts.keySet());
    }
  }

  KeyCounts read() {
    long now = clock.nanos();
    double kept = Math.pow(0.5, (now - readAt) / HALF_LIFE_NANOS);
    total *= kept;
    counts.replaceAll((key, count) -> count * kept);
    guesses.replaceAll((key, guess) -> guess * kept);
    if (sampledAt - readAt < 0) {
      // After a burst, a trickle would take hours to close the gap.
      meanGap = Math.max(1, meanGap / 16);
      drawGap();
    }
    readAt = now;
    return new KeyCounts(
        keyedStep,
        total,
        counts.entrySet().stream()
            // In a short burst, a single sample stands for several percent of all elements.
            .filter(entry -> 2 * guesses.getOrDefault(entry.getKey(), 0.0) <= entry.getValue())
            .sorted(Map.Entry.<ByteBuffer, Double>comparingByValue().reversed())
            .limit(REPORTED)
            .map(entry -> new KeyCounts.Count(entry.getKey().array(), entry.getValue()))
            .toList());
  }
}

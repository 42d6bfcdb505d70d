package dev.strobe.console.view;

import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The statistics of a step, a transform or the job. Null means unknown.
 *
 * @param backPressure the largest share of time that any of its tasks waits for a later stage
 * @param stateBytes the size of the state in the last commit
 * @param watermark in milliseconds
 * @param timeShare the largest share of time that any task spends in it, or in one of its steps
 * @param busy the largest share of time that any of its tasks works, in whatever step
 * @param skew the elements of a keyed step's busiest task, over the mean of its tasks
 * @param lateElements those that it has taken although the watermark had passed them
 * @param droppedElements those that were too late
 */
public record Stats(
    @Nullable Double elementsPerSecond,
    double backPressure,
    @Nullable Long backlogBytes,
    long stateBytes,
    long heapBytes,
    @Nullable Long watermark,
    @Nullable Long watermarkLagMillis,
    @Nullable Double timeShare,
    @Nullable Double busy,
    @Nullable Double skew,
    long lateElements,
    long droppedElements) {

  /** Adds up sizes and takes the earliest watermark. The caller gives rate and back-pressure. */
  static Stats of(List<Stats> parts, @Nullable Double elementsPerSecond, double backPressure) {
    return new Stats(
        elementsPerSecond,
        backPressure,
        known(parts, Stats::backlogBytes).reduce(Long::sum).orElse(null),
        parts.stream().mapToLong(Stats::stateBytes).sum(),
        parts.stream().mapToLong(Stats::heapBytes).sum(),
        known(parts, Stats::watermark).min(Long::compare).orElse(null),
        known(parts, Stats::watermarkLagMillis).max(Long::compare).orElse(null),
        known(parts, Stats::timeShare).max(Double::compare).orElse(null),
        known(parts, Stats::busy).max(Double::compare).orElse(null),
        known(parts, Stats::skew).max(Double::compare).orElse(null),
        parts.stream().mapToLong(Stats::lateElements).sum(),
        parts.stream().mapToLong(Stats::droppedElements).sum());
  }

  static <T> Stream<T> known(List<Stats> parts, Function<Stats, @Nullable T> value) {
    return parts.stream().map(value).filter(Objects::nonNull);
  }
}

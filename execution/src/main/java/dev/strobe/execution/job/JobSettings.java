package dev.strobe.execution.job;

import static java.util.Objects.requireNonNullElse;

import dev.strobe.execution.epoch.EpochIntervals;
import dev.strobe.execution.plan.ExecutionPolicy;
import dev.strobe.execution.plan.Plan;
import dev.strobe.execution.plan.Scale;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * The settings with which a plan runs.
 *
 * @param realTime whether stages run at once; it does not apply to batch plans
 * @param epochMillis null for the mode's default
 * @param availableNow whether a streaming job ends once it has caught up
 * @param memoryBytes one budget for operators, exchanges and RocksDB
 */
public record JobSettings(
    boolean realTime,
    @Nullable Long epochMillis,
    boolean availableNow,
    int parallelism,
    long memoryBytes,
    Recovery recovery)
    implements Serializable {

  /**
   * What to do about failed and slow tasks.
   *
   * @param maxRestarts how often in a row a streaming job returns to its last commit
   * @param taskRetries how often in one epoch a task is retried alone, where that is possible
   * @param speculation whether such a task gets a speculative copy when it is slow
   */
  public record Recovery(int maxRestarts, int taskRetries, boolean speculation)
      implements Serializable {}

  private static final long LEAST_UNCOMMITTED_BYTES = 64 << 20;

  private static final double DEFAULT_SHARE_OF_HEAP = 0.4;

  /** The budget of the calling process, if the user has set none. */
  public static long defaultMemoryBytes() {
    return (long) (Runtime.getRuntime().maxMemory() * DEFAULT_SHARE_OF_HEAP);
  }

  public JobSettings withTasks(int tasks, int retries) {
    Recovery other = new Recovery(recovery.maxRestarts(), retries, recovery.speculation());
    return new JobSettings(realTime, epochMillis, availableNow, tasks, memoryBytes, other);
  }

  public JobSettings with(Scale scale) {
    return new JobSettings(
        requireNonNullElse(scale.realTime(), realTime),
        epochMillis,
        availableNow,
        requireNonNullElse(scale.parallelism(), parallelism),
        memoryBytes,
        recovery);
  }

  public Scale scale() {
    return new Scale(parallelism, realTime);
  }

  public JobSettings withMemoryBytes(long bytes) {
    return new JobSettings(realTime, epochMillis, availableNow, parallelism, bytes, recovery);
  }

  public long operatorBytes() {
    return memoryBytes / 2;
  }

  public long exchangeBytes() {
    return memoryBytes / 5;
  }

  public long storeBytes() {
    return memoryBytes - operatorBytes() - exchangeBytes();
  }

  /** The limit for each task's uncommitted changes, which wait on the local disk. */
  public long uncommittedBytes() {
    return Math.max(LEAST_UNCOMMITTED_BYTES, memoryBytes / parallelism);
  }

  public ExecutionPolicy policyFor(Plan plan) {
    return new ExecutionPolicy(plan, realTime);
  }

  public EpochIntervals intervals(ExecutionPolicy policy) {
    if (!policy.endsEpochsByClock()) {
      return EpochIntervals.exhaustive();
    }
    EpochIntervals intervals =
        realTime ? EpochIntervals.realTime(epochMillis) : EpochIntervals.microBatch(epochMillis);
    return availableNow ? intervals.untilCaughtUp() : intervals;
  }
}

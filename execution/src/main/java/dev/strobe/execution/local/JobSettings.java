package dev.strobe.execution.local;

import dev.strobe.execution.epoch.Pacing;
import dev.strobe.execution.plan.Plan;
import org.jspecify.annotations.Nullable;

/**
 * How to run a plan in this JVM.
 *
 * @param realTime whether stages run at once; it does not apply to batch plans
 * @param epochMillis null for the mode's default
 * @param memoryBytes one budget for operators, exchanges and RocksDB
 */
public record JobSettings(
    boolean realTime, @Nullable Long epochMillis, int parallelism, long memoryBytes) {
  long operatorBytes() {
    return memoryBytes / 2;
  }

  long exchangeBytes() {
    return memoryBytes / 5;
  }

  long storeBytes() {
    return memoryBytes - operatorBytes() - exchangeBytes();
  }

  boolean runsStagesAtOnce(Plan plan) {
    return realTime && plan.kind() != Plan.Kind.BATCH;
  }

  Pacing pacing(Plan plan) {
    if (plan.kind() != Plan.Kind.STREAMING) {
      return Pacing.onDemand();
    }
    return realTime ? Pacing.realTime(epochMillis) : Pacing.microBatch(epochMillis);
  }
}

package dev.strobe.runner;

import static java.util.Objects.requireNonNullElse;

import dev.strobe.execution.job.JobSettings;
import dev.strobe.execution.plan.Plan;
import dev.strobe.execution.plan.PoisonPolicy;
import dev.strobe.execution.plan.Scale;
import dev.strobe.execution.plan.ScaleOverride;
import dev.strobe.execution.scale.ExecutorRange;
import dev.strobe.runner.upgrade.DryRun;
import dev.strobe.runner.upgrade.NewJob;
import dev.strobe.state.CheckpointSettings;
import dev.strobe.translation.primitives.PlanSettings;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Checks the options, and turns them into what the planner and the engine take. */
final class RunnerSettings {

  private static final long SHORTEST_LEASE_MILLIS = 100;

  private RunnerSettings() {}

  static JobSettings forJob(StrobeOptions options, boolean onCluster) {
    ExecutionMode mode =
        requireNonNullElse(
            options.getExecutionMode(),
            onCluster ? ExecutionMode.MICRO_BATCH : ExecutionMode.REAL_TIME);
    Long megabytes = positive("memoryMegabytes", options.getMemoryMegabytes());
    long heap = Runtime.getRuntime().maxMemory();
    if (!onCluster && megabytes != null && megabytes > heap >> 20) {
      throw new IllegalArgumentException(
          "--memoryMegabytes=%d is not valid. Give from 1 to the heap's %d, or raise -Xmx."
              .formatted(megabytes, heap >> 20));
    }
    return new JobSettings(
        mode == ExecutionMode.REAL_TIME,
        positive("epochMillis", options.getEpochMillis()),
        options.isAvailableNow(),
        parallelism(options.getParallelism()),
        megabytes == null ? JobSettings.defaultMemoryBytes() : megabytes << 20,
        new JobSettings.Recovery(
            atLeast(0, "maxRestarts", options.getMaxRestarts()),
            atLeast(0, "taskRetries", options.getTaskRetries()),
            options.isSpeculation()));
  }

  static PlanSettings forPlan(StrobeOptions options, boolean onCluster) {
    boolean durable = options.getCheckpointLocation() != null || DryRun.isUnderWay();
    return new PlanSettings(
        options.isStreaming(),
        options.isAvailableNow(),
        durable,
        // A cluster runs whole stages again when it has lost their output.
        onCluster || durable,
        options.getTaskRetries() > 0 || options.isSpeculation(),
        options.isStableReshuffle(),
        options.isAcceptInputGaps(),
        options.isAcceptRepeatedInput(),
        positive("idleSplitTimeoutMillis", options.getIdleSplitTimeoutMillis()));
  }

  static CheckpointSettings forCheckpoint(StrobeOptions options) {
    return CheckpointSettings.defaults()
        .withRetainedCommits(atLeast(1, "retainedCommits", options.getRetainedCommits()));
  }

  static void checkStandby(StrobeOptions options) {
    var unused = leaseTerm(options);
    if (options.isStandby() && options.getCheckpointLocation() == null && !DryRun.isUnderWay()) {
      throw new IllegalArgumentException(
          "--standby needs the --checkpointLocation of the job that it is to take over.");
    }
  }

  static void checkAutoscale(StrobeOptions options, boolean onCluster) {
    String range = options.getAutoscale();
    if (range == null) {
      return;
    }
    var unused = ExecutorRange.parse(range);
    if (DryRun.isUnderWay()) {
      return;
    }
    if (!onCluster) {
      throw new IllegalArgumentException(
          "--autoscale adds Spark executors, and an embedded job has none. Add --cluster, or use \"strobe scale\".");
    }
    if (options.getCheckpointLocation() == null) {
      throw new IllegalArgumentException(
          "--autoscale needs a --checkpointLocation, since state moves through the checkpoint.");
    }
  }

  /** Null for the storage's default. */
  static @Nullable Duration leaseTerm(StrobeOptions options) {
    Long millis = options.getLeaseMillis();
    if (millis != null && (millis < SHORTEST_LEASE_MILLIS || millis > Integer.MAX_VALUE)) {
      throw new IllegalArgumentException(
          "--leaseMillis=%d is not valid. Give from %d to %d, or leave the option out."
              .formatted(millis, SHORTEST_LEASE_MILLIS, Integer.MAX_VALUE));
    }
    return millis == null ? null : Duration.ofMillis(millis);
  }

  private static PoisonPolicy forPoison(StrobeOptions options) {
    int most = atLeast(0, "maxDeadLetters", options.getMaxDeadLetters());
    if (most > 0 && options.getCheckpointLocation() == null && !DryRun.isUnderWay()) {
      throw new IllegalArgumentException(
          "--maxDeadLetters needs a checkpoint, or the letters would be lost with the job. Add --checkpointLocation.");
    }
    return new PoisonPolicy(most, Set.of());
  }

  static NewJob forUpgrade(StrobeOptions options, Plan plan) {
    return new NewJob(
        plan.with(forPoison(options))
            .with(new ScaleOverride(Scale.NONE, givenScale(options)))
            .withRenames(
                mapping(
                    options.getTransformNameMapping(),
                    "--transformNameMapping is not valid. Give each old name a new one, or \"\" to drop its state, as in {\"Old\":\"New\"}.")),
        requireNonNullElse(options.getDropState(), List.of()),
        requireNonNullElse(options.getAcceptChange(), List.of()),
        mapping(
            options.getFieldNameMapping(),
            "--fieldNameMapping is not valid. Give each old name a new one, or \"\" to drop its values, as in {\"old\":\"new\"}."));
  }

  private static Scale givenScale(StrobeOptions options) {
    int tasks = options.getParallelism();
    ExecutionMode mode = options.getExecutionMode();
    return new Scale(
        tasks == -1 ? null : parallelism(tasks),
        mode == null ? null : mode == ExecutionMode.REAL_TIME);
  }

  private static Map<String, String> mapping(@Nullable Map<String, String> option, String error) {
    Map<String, String> names = new HashMap<>(requireNonNullElse(option, Map.of()));
    if (names.containsKey("") || names.containsValue(null)) {
      throw new IllegalArgumentException(error);
    }
    return names;
  }

  private static int parallelism(int option) {
    if (option == -1) {
      return Runtime.getRuntime().availableProcessors();
    }
    if (option < 1 || option > Plan.KEY_GROUPS) {
      throw new IllegalArgumentException(
          "--parallelism=%d is not valid. Give from 1 to %d, or -1 for one task per core."
              .formatted(option, Plan.KEY_GROUPS));
    }
    return option;
  }

  private static int atLeast(int least, String name, int value) {
    if (value < least) {
      throw new IllegalArgumentException(
          "--%s=%d is not valid. Give %d or more.".formatted(name, value, least));
    }
    return value;
  }

  private static @Nullable Long positive(String name, @Nullable Long value) {
    if (value != null && (value < 1 || value > Integer.MAX_VALUE)) {
      throw new IllegalArgumentException(
          "--%s=%d is not valid. Give a positive number, from 1 to %d, or leave the option out."
              .formatted(name, value, Integer.MAX_VALUE));
    }
    return value;
  }
}

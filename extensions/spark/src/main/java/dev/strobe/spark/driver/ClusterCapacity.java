package dev.strobe.spark.driver;

import dev.strobe.connector.NonRetryableException;
import dev.strobe.execution.job.ExecutorLostException;
import dev.strobe.execution.operator.Clock;
import dev.strobe.execution.plan.Plan;
import dev.strobe.execution.plan.Stage;
import dev.strobe.execution.plan.Topology;
import dev.strobe.spark.adapter.SparkLease;
import dev.strobe.spark.protocol.Layers;
import dev.strobe.state.Commit;
import dev.strobe.state.StoreVersion;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.stream.Collectors;

/** Works out how many task slots a job needs, and waits for the cluster to have them. */
final class ClusterCapacity {
  private static final long POLL_MILLIS = 100;
  private static final long TIMEOUT_MILLIS = 60_000;

  /** Executors that start together register within about this time of each other. */
  private static final long STEADY_MILLIS = 2000;

  private static final long STEADY_MILLIS_IF_TOO_FEW = 10_000;

  private ClusterCapacity() {}

  /** A real-time job's layers, if each source has as many splits as the parallelism says. */
  static Layers layersOf(Plan plan, int parallelism) {
    return Layers.of(new Topology(plan.edges(), taskCountsOf(plan, parallelism)), parallelism);
  }

  static List<Integer> taskCountsOf(Plan plan, int parallelism) {
    return plan.stages().stream()
        .map(stage -> stage.tasks() == Stage.PARALLELISM ? parallelism : stage.tasks())
        .toList();
  }

  /** Narrower layers, whose tasks share slots, if there are too few. */
  static Layers layersWithin(Topology topology, int parallelism, int slots) {
    Layers layers = Layers.of(topology, parallelism);
    return layers.slots() > slots
        ? Layers.of(topology, Math.max(1, slots / layers.count()))
        : layers;
  }

  /** The parallelism with which a commit was made, if its stores show that. */
  static OptionalInt parallelismOf(Plan plan, Commit commit) {
    Map<String, Long> stores =
        commit.stores().stream()
            .collect(Collectors.groupingBy(StoreVersion::name, Collectors.counting()));
    return plan.stages().stream()
        .filter(stage -> !stage.isSource() && stage.tasks() == Stage.PARALLELISM)
        .flatMap(stage -> stage.steps().stream())
        .mapToInt(step -> stores.getOrDefault(step.name(), 0L).intValue())
        .filter(tasks -> tasks > 0)
        .max();
  }

  /** Waits until no more executors seem to be coming, and returns their slots. */
  static int awaitAll(SparkLease spark, int needed) throws InterruptedException {
    long start = Clock.SYSTEM.ticks();
    long changedAt = start;
    int slots = 0;
    while (!spark.hasAllItsCores()) {
      long now = Clock.SYSTEM.ticks();
      if (slots != spark.slots()) {
        slots = spark.slots();
        changedAt = now;
      }
      boolean steady =
          slots > 0
              && now - changedAt >= (slots >= needed ? STEADY_MILLIS : STEADY_MILLIS_IF_TOO_FEW);
      if (steady || now - start >= TIMEOUT_MILLIS || spark.isStopped()) {
        return slots;
      }
      Thread.sleep(POLL_MILLIS);
    }
    return spark.slots();
  }

  /** Waits briefly for the {@code wanted} slots, and longer for the {@code needed} slots. */
  static int awaitAtLeast(SparkLease spark, Fleet fleet, int needed, int wanted)
      throws InterruptedException {
    long start = Clock.SYSTEM.ticks();
    long end = start + TIMEOUT_MILLIS;
    while (!spark.isStopped()) {
      int slots = fleet.slots();
      int enough = Clock.SYSTEM.ticks() - start < STEADY_MILLIS_IF_TOO_FEW ? wanted : needed;
      if (slots >= enough && !spark.executors().isEmpty()) {
        return slots;
      }
      if (Clock.SYSTEM.ticks() >= end) {
        throw new ExecutorLostException(
            "The job needs %d task slots to go on, and the cluster has only %d."
                .formatted(needed, slots));
      }
      Thread.sleep(POLL_MILLIS);
    }
    throw new NonRetryableException(
        "The Spark context has stopped. Start the job again to resume it.");
  }
}

package dev.strobe.spark.driver;

import dev.strobe.spark.adapter.ExecutorRef;
import dev.strobe.spark.adapter.SparkLease;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** Says which of Spark's executors should have a job's tasks. Thread-safe. */
final class Fleet {
  /** Spark numbers executors as it starts them. */
  private static final Comparator<ExecutorRef> OLDEST_FIRST =
      Comparator.<ExecutorRef>comparingInt(executor -> executor.id().length())
          .thenComparing(ExecutorRef::id);

  private final SparkLease spark;
  private final Set<String> leaving = ConcurrentHashMap.newKeySet();
  private volatile int limit = Integer.MAX_VALUE;
  private volatile boolean changing;

  Fleet(SparkLease spark) {
    this.spark = spark;
  }

  List<ExecutorRef> usable() {
    return staying().limit(limit).toList();
  }

  /** The executors beyond the limit. */
  List<ExecutorRef> surplus() {
    return staying().skip(limit).toList();
  }

  private Stream<ExecutorRef> staying() {
    return spark.executors().stream()
        .filter(executor -> !isLeaving(executor.id()))
        .sorted(OLDEST_FIRST);
  }

  /** Whether Spark might give a task to an executor that should have none. */
  boolean excludesAny() {
    return usable().size() < spark.executors().size();
  }

  int slots() {
    return excludesAny()
        ? usable().stream().mapToInt(executor -> spark.slotsOf(executor.id())).sum()
        : spark.slots();
  }

  Map<ExecutorRef, Integer> slotsByExecutor() {
    Map<ExecutorRef, Integer> slots = new LinkedHashMap<>();
    usable().forEach(executor -> slots.put(executor, spark.slotsOf(executor.id())));
    return slots;
  }

  boolean isLeaving(String executor) {
    return leaving.contains(executor) || spark.isDecommissioned(executor);
  }

  int limit() {
    return limit;
  }

  /** Uses no more than so many executors, and asks Spark for as many. */
  void resize(int executors) {
    limit = executors;
    spark.requestExecutors(executors);
  }

  /** Gives the surplus back to the cluster. Call it only while that has no tasks. */
  void releaseSurplus() {
    List<String> surplus = surplus().stream().map(ExecutorRef::id).toList();
    if (!surplus.isEmpty()) {
      leaving.addAll(surplus);
      spark.killExecutors(surplus);
      // A kill lowers the number that Spark aims for.
      spark.requestExecutors(limit);
    }
  }

  /** While state is being moved ahead for other executors, no task should move by itself. */
  void setChanging(boolean underWay) {
    changing = underWay;
  }

  boolean isChanging() {
    return changing;
  }
}

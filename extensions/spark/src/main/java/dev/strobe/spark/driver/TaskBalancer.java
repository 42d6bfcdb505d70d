package dev.strobe.spark.driver;

import static java.util.Objects.requireNonNull;

import dev.strobe.execution.job.ExecutorLostException;
import dev.strobe.execution.plan.Edge;
import dev.strobe.execution.plan.Topology;
import dev.strobe.execution.task.TaskId;
import dev.strobe.execution.task.TaskSpec;
import dev.strobe.spark.adapter.ExecutorRef;
import dev.strobe.spark.adapter.SparkLease;
import dev.strobe.spark.protocol.EpochResult;
import dev.strobe.spark.protocol.TaskLocation;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Places a micro-batch job's tasks, and moves some at a commit when executors join or are slow. A
 * task moves by restarting from that commit, while all other tasks keep running. Only one thread
 * calls it.
 */
final class TaskBalancer {
  private static final Logger LOG = LoggerFactory.getLogger(TaskBalancer.class);

  private final SparkLease spark;
  private final Fleet fleet;
  private final Topology topology;
  private final TaskLocations locations;
  private final JobRunner runner;
  private final SlowExecutors slowExecutors = new SlowExecutors();
  private final Map<String, ExecutorRef> executorRefs = new HashMap<>();

  TaskBalancer(
      SparkLease spark, Fleet fleet, Topology topology, TaskLocations locations, JobRunner runner) {
    this.spark = spark;
    this.fleet = fleet;
    this.topology = topology;
    this.locations = locations;
    this.runner = runner;
  }

  ExecutorRef executorRef(String executor) {
    if (!executorRefs.containsKey(executor)) {
      refreshExecutors();
    }
    ExecutorRef executorRef = executorRefs.get(executor);
    if (executorRef == null) {
      throw new ExecutorLostException("Executor %s is gone.".formatted(executor));
    }
    return executorRef;
  }

  /**
   * Places the tasks for the first time, by their warm copies if they have any. Every executor
   * joins, even if it gets no task.
   */
  void placeTasks(List<TaskSpec> specs, Map<TaskId, String> warm) throws InterruptedException {
    List<String> executors = refreshExecutors();
    Map<TaskId, String> placement = TaskPlacement.of(topology.taskCounts(), warm, executors);
    Map<ExecutorRef, List<TaskSpec>> shares = new HashMap<>(share(specs, placement));
    executors.forEach(executor -> shares.putIfAbsent(executorRef(executor), List.of()));
    runner.placeTasks(shares);
  }

  void observe(List<EpochResult> results) {
    for (EpochResult result : results) {
      TaskLocation location = result.location();
      slowExecutors.observe(
          location.task(), location.executor(), result.inputBytes(), result.nanos());
    }
  }

  /** If any task should move, waits for the epoch's commit and restarts that task from there. */
  void rebalance(long epoch, Function<TaskId, TaskSpec> afterCommit, long now)
      throws InterruptedException {
    // A rescale moves these tasks, after their state.
    if (fleet.isChanging()
        || locations.byTask().values().stream()
            .map(TaskLocation::executor)
            .distinct()
            .anyMatch(fleet::isLeaving)) {
      return;
    }
    Map<TaskId, String> present = new HashMap<>();
    locations.byTask().forEach((task, location) -> present.put(task, location.executor()));
    Map<TaskId, String> wanted =
        TaskPlacement.of(
            topology.taskCounts(), present, slowExecutors.usableAmong(refreshExecutors(), now));
    Set<TaskId> moving = new HashSet<>(wanted.keySet());
    moving.removeIf(task -> Objects.equals(wanted.get(task), present.get(task)));
    if (moving.isEmpty()) {
      return;
    }
    LOG.info("Moving {} tasks to other executors after epoch {}", moving.size(), epoch);
    addPublishers(moving);
    locations.retireAfter(epoch, moving);
    runner.placeTasks(share(moving.stream().map(afterCommit).toList(), wanted));
  }

  /**
   * A view is broadcast whole only when its publisher starts, so the publisher must restart
   * whenever any of its readers does.
   */
  private void addPublishers(Set<TaskId> tasks) {
    for (int stage = topology.taskCounts().size() - 1; stage >= 0; stage--) {
      for (int index : topology.edgesInto(stage)) {
        Edge edge = topology.edges().get(index);
        if (edge.kind() == Edge.Kind.BROADCAST
            && tasks.stream().anyMatch(task -> task.stage() == edge.to().stage())) {
          IntStream.range(0, topology.senders(edge))
              .forEach(sender -> tasks.add(new TaskId(edge.from().stage(), sender)));
        }
      }
    }
  }

  private Map<ExecutorRef, List<TaskSpec>> share(
      List<TaskSpec> specs, Map<TaskId, String> placement) {
    return specs.stream()
        .collect(
            Collectors.groupingBy(spec -> executorRef(requireNonNull(placement.get(spec.id())))));
  }

  private List<String> refreshExecutors() {
    List<ExecutorRef> alive = spark.executors();
    if (alive.isEmpty()) {
      throw new ExecutorLostException("All executors are gone.");
    }
    alive.forEach(executorRef -> executorRefs.put(executorRef.id(), executorRef));
    List<ExecutorRef> usable = fleet.usable();
    return (usable.isEmpty() ? alive : usable).stream().map(ExecutorRef::id).toList();
  }
}

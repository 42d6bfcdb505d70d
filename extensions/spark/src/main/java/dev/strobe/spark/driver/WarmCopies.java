package dev.strobe.spark.driver;

import static java.util.Objects.requireNonNull;

import dev.strobe.execution.job.JobSettings;
import dev.strobe.execution.plan.Plan;
import dev.strobe.execution.plan.Stage;
import dev.strobe.execution.plan.Step;
import dev.strobe.execution.plan.Topology;
import dev.strobe.execution.task.TaskId;
import dev.strobe.runner.StrobeOptions;
import dev.strobe.spark.adapter.ExecutorRef;
import dev.strobe.spark.protocol.AgentMessages;
import dev.strobe.spark.protocol.Layers;
import dev.strobe.state.Commit;
import dev.strobe.state.KeyGroupRange;
import dev.strobe.state.Replica;
import dev.strobe.state.StoreVersion;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * One set of copies of a job's stores, each on the executor where a later attempt will run its
 * task. A standby keeps one, and so does a rescale. Sources have none, since they have yet to
 * split.
 */
final class WarmCopies {
  private final long generation;
  private final Agents agents;
  private final Fleet fleet;
  private final String location;
  private final @Nullable Long memoryMegabytes;
  private @Nullable Map<String, String> properties;
  private volatile Map<TaskId, String> placement = Map.of();

  WarmCopies(long generation, Agents agents, Fleet fleet, StrobeOptions options) {
    this.generation = generation;
    this.agents = agents;
    this.fleet = fleet;
    this.location = requireNonNull(options.getCheckpointLocation());
    this.memoryMegabytes = options.getMemoryMegabytes();
  }

  long generation() {
    return generation;
  }

  /** Where a micro-batch job's tasks will find their copies. */
  Map<TaskId, String> placement() {
    return placement;
  }

  /** Returns whether all copies are at the commit. Only one thread at a time calls it. */
  boolean follow(Plan plan, JobSettings settings, Commit commit) throws InterruptedException {
    Map<ExecutorRef, Integer> slots = fleet.slotsByExecutor();
    if (slots.isEmpty()) {
      return false;
    }
    if (properties == null) {
      properties = Replica.propertiesFor(location);
    }
    List<Integer> counts = ClusterCapacity.taskCountsOf(plan, settings.parallelism());
    placement =
        settings.policyFor(plan).runsStagesAtOnce()
            ? placeInLayers(new Topology(plan.edges(), counts), settings.parallelism(), slots)
            : TaskPlacement.of(
                counts, placement, slots.keySet().stream().map(ExecutorRef::id).toList());
    Map<ExecutorRef, AgentMessages.Follow> requests = new HashMap<>();
    for (ExecutorRef executor : slots.keySet()) {
      List<Replica.Target> targets = targetsOn(executor, plan, counts, commit);
      List<StoreVersion> versions =
          commit.stores().stream()
              .filter(store -> targets.stream().anyMatch(target -> feeds(store, target)))
              .toList();
      requests.put(
          executor,
          new AgentMessages.Follow(
              generation, location, properties, settings, memoryMegabytes, versions, targets));
    }
    return agents.follow(requests);
  }

  private static Map<TaskId, String> placeInLayers(
      Topology topology, int parallelism, Map<ExecutorRef, Integer> slots) {
    Layers layers =
        ClusterCapacity.layersWithin(
            topology, parallelism, slots.values().stream().mapToInt(count -> count).sum());
    Map<LayerPlacement.Slot, ExecutorRef> places = LayerPlacement.of(layers, slots);
    Map<TaskId, String> placed = new HashMap<>();
    for (int stage = 0; stage < topology.taskCounts().size(); stage++) {
      for (int task = 0; task < topology.taskCounts().get(stage); task++) {
        ExecutorRef executor =
            places.get(
                new LayerPlacement.Slot(
                    layers.depths().get(stage), layers.sparkTaskOf(stage, task)));
        if (executor != null) {
          placed.put(new TaskId(stage, task), executor.id());
        }
      }
    }
    return placed;
  }

  private List<Replica.Target> targetsOn(
      ExecutorRef executor, Plan plan, List<Integer> counts, Commit commit) {
    Set<String> stored =
        commit.stores().stream().map(StoreVersion::name).collect(Collectors.toSet());
    List<Replica.Target> targets = new ArrayList<>();
    for (int index = 0; index < counts.size(); index++) {
      Stage stage = plan.stages().get(index);
      for (Step step : stage.isSource() ? List.<Step>of() : stage.steps()) {
        for (int task = 0; stored.contains(step.name()) && task < counts.get(index); task++) {
          if (executor.id().equals(placement.get(new TaskId(index, task)))) {
            KeyGroupRange range = KeyGroupRange.of(task, counts.get(index), Plan.KEY_GROUPS);
            targets.add(new Replica.Target(step.name(), range));
          }
        }
      }
    }
    return targets;
  }

  private static boolean feeds(StoreVersion store, Replica.Target target) {
    return store.name().equals(target.name()) && store.range().overlaps(target.range());
  }

  /** Drops the copies that no task has taken over. */
  void release() {
    agents.release(generation);
  }
}

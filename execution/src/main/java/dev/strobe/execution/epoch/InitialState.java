package dev.strobe.execution.epoch;

import dev.strobe.execution.operator.JobResources;
import dev.strobe.execution.operator.OperatorFactory;
import dev.strobe.execution.operator.StepException;
import dev.strobe.execution.plan.ExecutionPolicy;
import dev.strobe.execution.plan.Plan;
import dev.strobe.execution.plan.Splitter;
import dev.strobe.execution.plan.Stage;
import dev.strobe.execution.plan.Step;
import dev.strobe.execution.task.StepProgress;
import dev.strobe.execution.task.TaskId;
import dev.strobe.execution.task.TaskSpec;
import dev.strobe.state.Checkpoint;
import dev.strobe.state.Commit;
import dev.strobe.state.KeyGroupRange;
import dev.strobe.state.StoreChanges;
import dev.strobe.state.StoreVersion;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The state in which a job's tasks start: that of the last commit, or empty for a new job. */
public record InitialState(
    ExecutionPolicy policy,
    long epoch,
    long virtualTime,
    boolean draining,
    JobRecord.@Nullable Origin origin,
    List<TaskSpec> tasks) {
  private static final Logger LOG = LoggerFactory.getLogger(InitialState.class);
  private static final KeyGroupRange ALL_KEY_GROUPS = new KeyGroupRange(0, Plan.KEY_GROUPS);

  /**
   * Divides the plan's work, and the last commit's state, among tasks. It commits that state again
   * if a step {@linkplain OperatorFactory#actsOnRestoredState acts on it}.
   *
   * @throws IllegalArgumentException if a source has too many splits
   * @throws StepException if a source fails to split
   */
  public static InitialState of(
      Plan plan,
      ExecutionPolicy policy,
      Checkpoint checkpoint,
      int parallelism,
      JobResources resources) {

    Commit commit = checkpoint.latest().orElse(null);
    JobRecord record = commit == null ? JobRecord.EMPTY : JobRecord.decode(commit.metadata());
    List<StoreVersion> stores = commit == null ? List.of() : commit.stores();
    boolean recommits = commit != null && isActedOn(commit, plan);
    long epoch = commit == null ? 1 : commit.epoch() + (recommits ? 2 : 1);
    if (commit != null) {
      logResume(record, commit.epoch());
    }

    List<TaskSpec> tasks = new ArrayList<>();
    for (int id = 0; id < plan.stages().size(); id++) {
      Stage stage = plan.stages().get(id);
      Set<String> names = stage.steps().stream().map(Step::name).collect(Collectors.toSet());
      List<List<byte[]>> shares = divide(stage, record, parallelism, resources, epoch);

      for (int partition = 0; partition < shares.size(); partition++) {
        KeyGroupRange keyGroups = KeyGroupRange.of(partition, shares.size(), Plan.KEY_GROUPS);
        tasks.add(
            new TaskSpec(
                new TaskId(id, partition),
                stage,
                policy,
                keyGroups,
                epoch,
                policy.timeFrom(record.virtualTime()),
                shares.get(partition),
                progressOf(stage, keyGroups, record),
                stores.stream()
                    .filter(
                        store -> names.contains(store.name()) && store.range().overlaps(keyGroups))
                    .toList()));
      }
    }
    // This comes last, so that a source that fails to start leaves the checkpoint unchanged.
    if (commit != null && recommits) {
      checkpoint.commit(
          epoch - 1,
          stores.stream().map(StoreChanges::keeping).toList(),
          commit.metadata(),
          commit.fallback());
    }
    return new InitialState(
        policy, epoch, record.virtualTime(), record.draining(), record.origin(), tasks);
  }

  /** How many tasks each stage has. */
  public List<Integer> taskCounts() {
    Map<Integer, Integer> counts = new TreeMap<>();
    tasks.forEach(task -> counts.merge(task.id().stage(), 1, Integer::sum));
    return List.copyOf(counts.values());
  }

  private static boolean isActedOn(Commit commit, Plan plan) {
    return plan.stages().stream()
        .flatMap(stage -> stage.steps().stream())
        .filter(step -> step.factory().actsOnRestoredState())
        .flatMap(step -> commit.storesNamed(step.name()).stream())
        .anyMatch(store -> !store.isEmpty());
  }

  private static void logResume(JobRecord record, long epoch) {
    if (record.isComplete()) {
      LOG.warn(
          "The job had read and computed everything by the commit of epoch {}, but had not reported its end. This run only delivers what is left. To run it again, use another --checkpointLocation.",
          epoch);
    } else if (record.draining()) {
      LOG.warn("The job was being drained at the commit of epoch {}. The drain goes on.", epoch);
    } else {
      LOG.info("Resuming from the commit of epoch {}", epoch);
    }
  }

  /** Returns the splits of each task. The tasks of a stage that is not a source have none. */
  private static List<List<byte[]>> divide(
      Stage stage, JobRecord record, int parallelism, JobResources resources, long epoch) {
    Splitter splitter = stage.splitter();
    if (splitter == null) {
      return Collections.nCopies(
          stage.tasks() == Stage.PARALLELISM ? parallelism : stage.tasks(), List.of());
    }
    JobRecord.SavedStep saved = record.steps().get(stage.name());
    List<byte[]> splits;
    try {
      splits =
          saved == null
              ? splitter.split(parallelism, resources)
              : splitter.resume(saved.splits(), parallelism, resources);
    } catch (Exception e) {
      throw new StepException(stage.name(), 0, epoch, e);
    }
    int tasks = splitter.needsTaskPerSplit() ? splits.size() : Math.min(parallelism, splits.size());
    if (tasks > Plan.KEY_GROUPS) {
      throw new IllegalArgumentException(
          "\"%s\" has %d splits, but a source may have at most %d. Have it split less finely."
              .formatted(stage.name(), tasks, Plan.KEY_GROUPS));
    }
    List<List<byte[]>> shares = new ArrayList<>();
    for (int i = 0; i < Math.max(1, tasks); i++) {
      shares.add(new ArrayList<>());
    }
    for (int i = 0; i < splits.size(); i++) {
      shares.get(i % tasks).add(splits.get(i));
    }
    return shares;
  }

  /** The least watermarks among the tasks whose key groups a new task takes over. */
  private static Map<String, StepProgress> progressOf(
      Stage stage, KeyGroupRange ownKeyGroups, JobRecord record) {
    Map<String, StepProgress> least = new HashMap<>();
    for (Step step : stage.steps()) {
      String name = step.name();
      // A task of an unkeyed step may get any old task's input, so the slowest of all counts.
      KeyGroupRange keyGroups = step.keyed() ? ownKeyGroups : ALL_KEY_GROUPS;
      JobRecord.SavedStep saved = record.steps().get(name);
      for (StepProgress old : saved == null ? List.<StepProgress>of() : saved.progress()) {
        if (old.keyGroups().overlaps(keyGroups)) {
          least.merge(name, old, (a, b) -> leastOf(keyGroups, a, b));
        }
      }
    }
    return least;
  }

  private static StepProgress leastOf(KeyGroupRange keyGroups, StepProgress a, StepProgress b) {
    long input = Math.min(a.inputWatermark(), b.inputWatermark());
    return new StepProgress(keyGroups, input, Math.min(a.outputWatermark(), b.outputWatermark()));
  }
}

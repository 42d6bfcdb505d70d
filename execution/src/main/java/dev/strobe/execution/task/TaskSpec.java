package dev.strobe.execution.task;

import dev.strobe.execution.plan.ExecutionPolicy;
import dev.strobe.execution.plan.Stage;
import dev.strobe.execution.plan.TimePolicy;
import dev.strobe.state.Commit;
import dev.strobe.state.KeyGroupRange;
import dev.strobe.state.StoreVersion;
import java.io.Serializable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Everything that is needed to create a task at a commit.
 *
 * @param epoch the first epoch that it runs
 * @param splits what it reads, if its stage is a source
 * @param progress by step name; watermarks never fall back behind these
 * @param stores the commit's stores that hold any of its state
 */
public record TaskSpec(
    TaskId id,
    Stage stage,
    ExecutionPolicy policy,
    KeyGroupRange keyGroups,
    long epoch,
    TimePolicy time,
    List<byte[]> splits,
    Map<String, StepProgress> progress,
    List<StoreVersion> stores)
    implements Serializable {

  /** The same task, as it was when it made this report for this commit. */
  public TaskSpec after(TaskEvent.EpochEnded report, Commit commit) {
    Map<String, StepProgress> reached = new HashMap<>();
    report.steps().forEach(step -> reached.put(step.name(), step.progress()));
    List<StoreVersion> own =
        commit.stores().stream()
            .filter(store -> reached.containsKey(store.name()) && store.range().equals(keyGroups))
            .toList();
    return new TaskSpec(
        id,
        stage,
        policy,
        keyGroups,
        report.epoch() + 1,
        time,
        report.steps().get(0).splits(),
        reached,
        own);
  }

  /** The same task at the start of a later epoch. Only for a stage without state. */
  TaskSpec startingAt(long laterEpoch, Map<String, StepProgress> reached) {
    return new TaskSpec(id, stage, policy, keyGroups, laterEpoch, time, splits, reached, stores);
  }

  /** The same task, for a retry after the failure. */
  TaskSpec retriedAfter(Throwable failure) {
    return new TaskSpec(
        id, stage, policy.after(failure), keyGroups, epoch, time, splits, progress, stores);
  }
}

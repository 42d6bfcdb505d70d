package dev.strobe.execution.local;

import dev.strobe.execution.plan.Plan;
import dev.strobe.execution.plan.Stage;
import dev.strobe.execution.plan.Step;
import dev.strobe.state.Commit;
import dev.strobe.state.KeyGroupRange;
import dev.strobe.state.Replica;
import dev.strobe.state.StoreVersion;
import dev.strobe.state.scratch.ScratchFolder;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The replica that a standby keeps for the tasks that it will run in this JVM. Thread-safe. */
final class WarmStores implements AutoCloseable {
  private final long memoryBytes;
  private @Nullable ScratchFolder scratch;
  private volatile @Nullable Replica replica;

  WarmStores(long memoryBytes) {
    this.memoryBytes = memoryBytes;
  }

  /** Returns whether the copies are at the commit, cut as this process will need them. */
  boolean follow(Plan plan, int parallelism, String location, Commit commit) {
    return open(location).follow(commit.stores(), targets(plan, parallelism, commit));
  }

  private synchronized Replica open(String location) {
    Replica opened = replica;
    if (opened == null) {
      opened = Replica.open(location, newScratchPath(), memoryBytes);
      replica = opened;
    }
    return opened;
  }

  /** A folder for a replica, which outlasts the attempts. */
  synchronized Path newScratchPath() {
    scratch = scratch == null ? ScratchFolder.create() : scratch;
    return scratch.newPath("replica");
  }

  /** A source's tasks are known only once it splits, so its stores keep their ranges. */
  static List<Replica.Target> targets(Plan plan, int parallelism, Commit commit) {
    Map<String, Integer> tasks = new HashMap<>();
    for (Stage stage : plan.stages()) {
      for (Step step : stage.isSource() ? List.<Step>of() : stage.steps()) {
        tasks.put(step.name(), stage.tasks() == Stage.PARALLELISM ? parallelism : stage.tasks());
      }
    }
    return commit.stores().stream()
        .flatMap(
            store ->
                rangesOf(store, tasks.get(store.name()))
                    .map(range -> new Replica.Target(store.name(), range)))
        .distinct()
        .toList();
  }

  private static Stream<KeyGroupRange> rangesOf(StoreVersion store, @Nullable Integer tasks) {
    return tasks == null
        ? Stream.of(store.range())
        : IntStream.range(0, tasks)
            .mapToObj(task -> KeyGroupRange.of(task, tasks, Plan.KEY_GROUPS))
            .filter(store.range()::overlaps);
  }

  @Nullable Replica replica() {
    return replica;
  }

  /** Deletes the copies that no task has taken. A later {@link #follow} starts anew. */
  synchronized void release() {
    try (Replica unused = replica) {
      replica = null;
    }
  }

  /** Close the stores that took copies first. */
  @Override
  public synchronized void close() {
    try (ScratchFolder unused = scratch) {
      release();
    }
  }
}

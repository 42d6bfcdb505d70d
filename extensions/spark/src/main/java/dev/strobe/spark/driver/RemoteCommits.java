package dev.strobe.spark.driver;

import dev.strobe.execution.epoch.CheckpointLog;
import dev.strobe.execution.epoch.CommitLog;
import dev.strobe.execution.job.ExecutorLostException;
import dev.strobe.operators.metrics.JobMetrics;
import dev.strobe.operators.metrics.RemoteMetrics;
import dev.strobe.operators.shared.SplitWatermarks;
import dev.strobe.spark.protocol.ToExecutor;
import dev.strobe.state.StoreChanges;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import org.jspecify.annotations.Nullable;

/**
 * Commits in two steps: each executor writes its tasks' changes, and then the driver writes the
 * record.
 */
final class RemoteCommits implements CommitLog {
  private final CheckpointLog log;
  private final TaskLocations locations;
  private final JobMetrics metrics;
  private final Map<Long, JobMetrics.Mirror> mirrors = new ConcurrentHashMap<>();
  private SplitWatermarks.@Nullable Summary splits;

  RemoteCommits(CheckpointLog log, TaskLocations locations, JobMetrics metrics) {
    this.log = log;
    this.locations = locations;
    this.metrics = metrics;
  }

  @Override
  public boolean commit(long epoch, List<StoreChanges> own, byte[] record, Activity activity)
      throws InterruptedException {
    List<CompletableFuture<ToExecutor.Saved>> replies = new ArrayList<>();
    locations
        .copiesByExecutor()
        .forEach(
            (executor, copies) ->
                replies.add(executor.ask(new ToExecutor.Save(epoch, copies, splits))));

    List<StoreChanges> stores = new ArrayList<>();
    Map<Long, RemoteMetrics> byCopy = new HashMap<>();
    splits = SplitWatermarks.Summary.NONE;
    for (CompletableFuture<ToExecutor.Saved> reply : replies) {
      ToExecutor.Saved saved = await(reply);
      saved.stores().forEach(version -> stores.add(StoreChanges.keeping(version)));
      splits = splits.and(saved.splits());
      byCopy.putAll(saved.metrics());
    }
    stores.sort(
        Comparator.comparing(StoreChanges::name).thenComparingInt(store -> store.range().start()));
    stores.addAll(own);
    showAttempted(byCopy);
    boolean written = log.commit(epoch, stores, record, activity);
    byCopy.forEach((copy, values) -> mirrorOf(copy).showCommitted(values));
    return written;
  }

  void showAttempted(Map<Long, RemoteMetrics> byCopy) {
    byCopy.forEach((copy, values) -> mirrorOf(copy).showAttempted(values));
  }

  private JobMetrics.Mirror mirrorOf(long copy) {
    return mirrors.computeIfAbsent(copy, unused -> metrics.new Mirror());
  }

  private static ToExecutor.Saved await(CompletableFuture<ToExecutor.Saved> reply)
      throws InterruptedException {
    try {
      return reply.get();
    } catch (ExecutionException e) {
      throw e.getCause() instanceof RuntimeException failure
          ? failure
          : new ExecutorLostException(
              "An executor was lost during a commit. (%s)".formatted(e.getCause()));
    }
  }
}

package dev.strobe.spark.protocol;

import dev.strobe.execution.inspect.Inspection;
import dev.strobe.execution.task.TaskCommand;
import dev.strobe.execution.task.TaskStatus;
import dev.strobe.operators.metrics.RemoteMetrics;
import dev.strobe.operators.shared.SplitWatermarks;
import dev.strobe.spark.adapter.Request;
import dev.strobe.state.StoreQuery;
import dev.strobe.state.StoreVersion;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The messages that the driver sends to an executor. Tasks are named by their {@link
 * TaskLocation#copy}.
 */
public final class ToExecutor {
  private ToExecutor() {}

  public record Deliver(List<Long> copies, TaskCommand command) implements Serializable {}

  /**
   * Asks the executor to make the tasks' changes durable, for the commit of an epoch.
   *
   * @param splits the executors' split watermarks at the last commit, for idle splits to follow
   */
  public record Save(long epoch, List<Long> copies, SplitWatermarks.@Nullable Summary splits)
      implements Request<Saved> {}

  /** The reply to {@link Save}. */
  public record Saved(
      List<StoreVersion> stores, Map<Long, RemoteMetrics> metrics, SplitWatermarks.Summary splits)
      implements Serializable {}

  /** Stops every copy but these. */
  public record KeepOnly(List<Long> copies) implements Serializable {}

  public record GetMetrics() implements Request<Map<Long, RemoteMetrics>> {}

  /** Asks which user code the tasks are in. */
  public record GetCodeLocations() implements Request<List<String>> {}

  public record GetStatuses() implements Request<List<TaskStatus>> {}

  public record QueryStores<T extends Serializable>(StoreQuery<T> query)
      implements Request<List<StoreQuery.Answer<T>>> {}

  public record Inspect(Inspection request) implements Request<List<Inspection.Findings>> {}

  /** Ends the attempt on the executor. The reply has every task's last metrics. */
  public record Close() implements Request<Map<Long, RemoteMetrics>> {}
}

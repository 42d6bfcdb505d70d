package dev.strobe.spark.protocol;

import dev.strobe.execution.job.JobSettings;
import dev.strobe.spark.adapter.Request;
import dev.strobe.state.Replica;
import dev.strobe.state.StoreVersion;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The messages between the driver and a job's agents on the executors, which outlast attempts. */
public final class AgentMessages {
  private AgentMessages() {}

  /** From an agent that has started. */
  public record Join(String executor) implements Request<Boolean> {}

  /**
   * Brings the executor's copies to a commit. The reply is that of {@link Replica#follow}.
   *
   * @param generation names one set of copies. A higher one replaces it.
   * @param properties the system properties by which the driver reaches the location
   */
  public record Follow(
      long generation,
      String location,
      Map<String, String> properties,
      JobSettings settings,
      @Nullable Long memoryMegabytes,
      List<StoreVersion> versions,
      List<Replica.Target> targets)
      implements Request<Boolean> {}

  /** Drops the copies of this and all earlier generations that no task has taken over. */
  public record Release(long generation) implements Serializable {}

  /** The job needs the executor no more. */
  public record Close() implements Request<Boolean> {}
}

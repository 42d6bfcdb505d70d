package dev.strobe.execution.epoch;

import dev.strobe.state.StoreChanges;
import java.util.List;

/** Where the coordinator commits. It is a {@link CheckpointLog}, or something that leads there. */
public interface CommitLog {
  /**
   * Returns once the epoch is durable, and says whether anything had to be written for that.
   *
   * @param idle whether the last commit will do, provided that no store has changed since
   */
  boolean commit(long epoch, List<StoreChanges> changes, byte[] record, boolean idle)
      throws Exception;
}

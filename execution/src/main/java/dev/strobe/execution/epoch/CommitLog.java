package dev.strobe.execution.epoch;

import dev.strobe.state.Checkpoint;
import dev.strobe.state.StoreChanges;
import java.util.List;

/**
 * Where the coordinator commits. It is {@link Checkpoint#commit}, or something that leads there.
 */
public interface CommitLog {
  void commit(long epoch, List<StoreChanges> changes, byte[] record) throws Exception;
}

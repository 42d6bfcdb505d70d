package dev.strobe.execution.epoch;

import dev.strobe.state.StoreChanges;
import java.util.List;

/** The destination of the coordinator's commits: a {@link CheckpointLog}, or a wrapper of one. */
public interface CommitLog {
  /** What has happened outside the stores since the last commit. */
  enum Activity {
    /** Nothing, so the write may be skipped if no store has changed. */
    IDLE,
    /** No element was taken, but the commit is needed, as the first one or that of a stop is. */
    QUIET,
    /** Elements were taken, or the job has done something else that must never be undone. */
    WORKED
  }

  /** Returns once the epoch is durable, and says whether anything had to be written for that. */
  boolean commit(long epoch, List<StoreChanges> changes, byte[] record, Activity activity)
      throws Exception;
}

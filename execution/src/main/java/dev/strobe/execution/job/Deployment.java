package dev.strobe.execution.job;

import dev.strobe.execution.epoch.Coordinator;
import dev.strobe.state.StoreQuery;
import java.io.Serializable;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * The coordinator and the tasks of one attempt. Only the attempt's thread calls it, but for {@link
 * #query}.
 */
public interface Deployment {
  Coordinator coordinator();

  /** Steps the coordinator, and returns when to call again if nothing wakes the thread. */
  long step();

  /** After the last commit, waits a moment for the tasks, and says whether all have ended. */
  boolean haveFinished() throws InterruptedException;

  /** Adds to a task's failure what only this process knows. */
  default Throwable explain(Throwable failure) {
    return failure;
  }

  /** Asks the tasks' stores. Any thread may call this. A store that is not open gives no answer. */
  default <T extends Serializable> CompletableFuture<List<StoreQuery.Answer<T>>> query(
      StoreQuery<T> query) {
    return CompletableFuture.completedFuture(List.of());
  }

  /** Cancels all tasks, and waits for those that respond. */
  void stop() throws InterruptedException;

  /** Frees memory and files, once no commit needs them. */
  void close();
}

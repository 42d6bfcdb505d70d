package dev.strobe.execution.scale;

import dev.strobe.state.Commit;

/** State that is moved ahead of a rescale, for the first attempt at the new scale to take over. */
public interface Preparation extends AutoCloseable {
  /**
   * Brings the copies to a commit, on a background thread, while the job runs. The first call may
   * take as long as a restore. If it throws, the rescale fails and the job runs on.
   *
   * @return false if it should be called again, with a newer commit
   */
  boolean follow(Commit commit) throws InterruptedException;

  /**
   * Whether each round of copying asks for a commit and waits for it. If not, it takes the latest,
   * which is better where the epochs of an overloaded job grow ever longer.
   */
  default boolean awaitsCommits() {
    return true;
  }

  /**
   * Drops what no task has taken over. A background thread calls it once the rescale has succeeded
   * or failed, maybe during a {@link #follow}, which should then end.
   */
  @Override
  void close();
}

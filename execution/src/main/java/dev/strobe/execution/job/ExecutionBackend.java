package dev.strobe.execution.job;

import dev.strobe.execution.epoch.Coordinator;
import dev.strobe.execution.operator.StepException;
import dev.strobe.execution.plan.Plan;
import dev.strobe.execution.scale.AutoscaleStatus;
import dev.strobe.execution.scale.Preparation;
import dev.strobe.execution.scale.Rescaler;
import dev.strobe.state.Checkpoint;
import dev.strobe.state.Commit;
import java.nio.file.Path;
import java.util.Optional;

/** Where a job's tasks run: in this JVM, or on a cluster. */
public interface ExecutionBackend extends AutoCloseable {
  /** The settings from the options, as the backend has adjusted them. */
  JobSettings settings();

  /**
   * The settings with which {@link #deploy} runs the plan, which may have been {@linkplain
   * Plan#scale rescaled}. Any thread may call this.
   */
  default JobSettings settingsFor(Plan plan) {
    return settings();
  }

  /**
   * Begins to move state for a later {@link #deploy} of the plan, which differs in its scale from
   * the plan that runs. It is called on the running attempt's thread, and must not block. If it
   * throws, the rescale is refused with that message.
   */
  default Preparation prepare(Plan plan) {
    throw new UnsupportedOperationException("This backend cannot scale a running job.");
  }

  /**
   * Sets up one attempt, from the checkpoint's last commit. If this throws, nothing is left
   * running.
   *
   * @param scratch a folder that is deleted when the job ends
   * @throws IllegalArgumentException if the job cannot run here
   * @throws StepException if a source fails to split
   */
  Deployment deploy(
      Plan plan, Checkpoint checkpoint, Path scratch, Coordinator.Environment environment)
      throws InterruptedException;

  /**
   * Brings a standby's copies of the stores to a commit, for a later {@link #deploy} to take over.
   * One background thread calls it for each newest commit, and a few times a second besides, but
   * never during an attempt. It may take long, and should end when it is interrupted.
   *
   * @param plan as the options give it. See {@link Rescaler#resumed}.
   * @param location that of the checkpoint, which this process has not claimed
   * @return false if it should be called again, with a newer commit
   */
  default boolean follow(Plan plan, String location, Commit commit) {
    return true;
  }

  /** Called once, before the job's thread starts, for a backend that rescales it by itself. */
  default void supervise(RunningJob job) {}

  /** Empty unless the backend autoscales. Any thread may call this. */
  default Optional<AutoscaleStatus> autoscaling() {
    return Optional.empty();
  }

  /** Called once the job has ended. */
  @Override
  void close();
}

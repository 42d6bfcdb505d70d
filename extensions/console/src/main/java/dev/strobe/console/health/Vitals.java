package dev.strobe.console.health;

import dev.strobe.execution.epoch.JobStats;
import dev.strobe.execution.task.TaskStatus;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a {@link Diagnosis} needs to know of a job at one moment.
 *
 * @param at in the clock's ticks
 * @param failure the latest
 * @param deadLetters by the label of their step
 */
record Vitals(
    long at,
    JobStats.Waits waits,
    List<TaskStatus> tasks,
    long restarts,
    @Nullable Failure failure,
    Map<String, Integer> deadLetters,
    Load load) {

  /**
   * A failure, without its message.
   *
   * @param step its label, or empty if no step has failed
   * @param type the simple name of the exception's class
   */
  record Failure(@Nullable String transform, String step, String type) {
    String describe() {
      return transform == null ? type : type + " in " + Words.quoted(transform);
    }
  }

  /**
   * How the job copes with its input.
   *
   * @param bottleneck null if the job has time to spare
   */
  record Load(
      @Nullable Long backlogBytes,
      @Nullable Long watermarkLagMillis,
      boolean isReading,
      @Nullable Bottleneck bottleneck) {}
}

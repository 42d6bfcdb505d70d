package dev.strobe.execution.inspect;

import java.io.Serializable;
import java.util.List;

/**
 * Where a task's time has gone since it started, by sampling, in nanoseconds.
 *
 * @param steps in the order of its stage, each without the steps that it calls
 * @param commit saving state, and running a commit's callbacks
 * @param engine between steps
 * @param backPressure waiting for room in a channel
 * @param idle waiting for work
 */
public record TaskTime(List<Long> steps, long commit, long engine, long backPressure, long idle)
    implements Serializable {
  /** The time of a task that nobody samples. */
  public static final TaskTime UNKNOWN = new TaskTime(List.of(), 0, 0, 0, 0);
}

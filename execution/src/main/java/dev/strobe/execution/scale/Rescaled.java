package dev.strobe.execution.scale;

import dev.strobe.execution.plan.Scale;

/**
 * A rescale that is committed. If the job had that scale already, both times are 0.
 *
 * @param preparingMillis how long state was moved while the job ran on
 * @param pauseMillis from the request for the old tasks' last barrier until the first barrier has
 *     passed the new tasks
 */
public record Rescaled(Scale from, Scale to, long preparingMillis, long pauseMillis) {}

package dev.strobe.execution.scale;

import org.jspecify.annotations.Nullable;

/**
 * What autoscaling has done in this process.
 *
 * @param wanted the executors that the job has asked for
 * @param busy the share of their capacity that it has lately used
 */
public record AutoscaleStatus(
    ExecutorRange range,
    int executors,
    int wanted,
    double busy,
    long decisions,
    @Nullable String lastDecision) {}

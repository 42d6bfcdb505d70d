package dev.strobe.execution.task;

import dev.strobe.execution.inspect.KeyCounts;
import dev.strobe.execution.operator.Gauges;
import dev.strobe.execution.operator.Hold;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * The status of one step in one task, for monitoring.
 *
 * @param hold what keeps its output watermark below its input's, if anything does
 * @param keys the frequent keys of its input, if they are counted here
 */
public record StepStatus(
    String name,
    StepProgress progress,
    @Nullable Hold hold,
    long heapBytes,
    Gauges gauges,
    @Nullable KeyCounts keys)
    implements Serializable {}

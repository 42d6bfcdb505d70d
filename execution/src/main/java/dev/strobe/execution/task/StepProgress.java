package dev.strobe.execution.task;

import dev.strobe.state.KeyGroupRange;
import java.io.Serializable;

/** The watermarks of a step in the task that owned the given key groups. */
public record StepProgress(KeyGroupRange keyGroups, long inputWatermark, long outputWatermark)
    implements Serializable {}

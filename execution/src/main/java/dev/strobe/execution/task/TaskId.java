package dev.strobe.execution.task;

import java.io.Serializable;

/** One partition of one stage. */
public record TaskId(int stage, int partition) implements Serializable {}

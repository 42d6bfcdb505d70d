package dev.strobe.execution.task;

import dev.strobe.execution.operator.Clock;
import dev.strobe.execution.operator.MemoryPool;
import dev.strobe.execution.operator.Services;
import dev.strobe.state.Stores;
import java.util.concurrent.Executor;
import java.util.function.Consumer;

/**
 * What the process gives all of a job's tasks.
 *
 * @param coordinator takes events from any thread
 */
public record TaskEnvironment(
    Clock clock,
    Stores stores,
    boolean durable,
    MemoryPool memory,
    Executor lentThreads,
    Services services,
    Consumer<TaskEvent> coordinator) {}

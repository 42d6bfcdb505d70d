package dev.strobe.spark.protocol;

import dev.strobe.execution.job.JobSettings;
import dev.strobe.execution.plan.Topology;
import dev.strobe.operators.shared.SourceEnds;
import dev.strobe.spark.adapter.AttemptKey;
import dev.strobe.state.SharedCheckpoint;
import java.io.Serializable;
import org.apache.beam.repackaged.strobe.runners.core.construction.SerializablePipelineOptions;
import org.jspecify.annotations.Nullable;

/**
 * What an executor needs to take part in an attempt.
 *
 * @param checkpoint null if commits are not durable
 * @param agents the key of the job's agents, or null if it has none
 * @param warmGeneration the agents' copies that the tasks take over, or 0 for none
 */
public record AttemptSetup(
    Topology topology,
    JobSettings settings,
    int executors,
    SerializablePipelineOptions options,
    SourceEnds sourceEnds,
    SharedCheckpoint.@Nullable Handle checkpoint,
    @Nullable AttemptKey agents,
    long warmGeneration)
    implements Serializable {}

package dev.strobe.runner.upgrade;

import org.apache.beam.model.pipeline.v1.RunnerApi;
import org.apache.beam.sdk.options.PipelineOptions;

/**
 * A job that is about to start, with the pipeline and the options that it was planned from.
 *
 * @param portable whether it has steps of another SDK, or has come through the job server
 */
public record PlannedJob(
    NewJob job, RunnerApi.Pipeline pipeline, PipelineOptions options, boolean portable) {}

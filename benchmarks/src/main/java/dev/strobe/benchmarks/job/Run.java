package dev.strobe.benchmarks.job;

import java.io.Serializable;

/** One run of a pipeline: the time from its first event to its last result, and the results. */
public record Run(double seconds, Digest digest) implements Serializable {}

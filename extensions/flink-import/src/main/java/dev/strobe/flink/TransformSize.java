package dev.strobe.flink;

/**
 * How much state moves to a transform.
 *
 * @param keys 0 if its state is not divided by key
 * @param bytes the size of its state in Strobe's format
 */
public record TransformSize(String transform, long keys, long bytes) {}

package dev.strobe.flink.write;

import dev.strobe.flink.plan.Move;

/**
 * How much state a move carries.
 *
 * @param keys the keys that it converts, or 0 if its state has none
 * @param bytes the size of the converted state
 */
public record MoveSize(Move move, long keys, long bytes) {}

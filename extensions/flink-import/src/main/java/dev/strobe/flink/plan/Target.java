package dev.strobe.flink.plan;

import dev.strobe.execution.operator.MemoryAccount;
import dev.strobe.operators.state.UniqueIds;
import dev.strobe.state.ByteStore;

/**
 * Where one thread writes a step's state.
 *
 * @param store takes all key groups. Only puts are sure to work: it may not show what was put.
 * @param ids are unique among all threads that write to the step
 */
public record Target(ByteStore store, UniqueIds ids, MemoryAccount memory) {}

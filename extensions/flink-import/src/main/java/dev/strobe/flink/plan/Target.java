package dev.strobe.flink.plan;

import dev.strobe.execution.operator.MemoryAccount;
import dev.strobe.operators.state.UniqueIds;
import dev.strobe.state.ByteStore;

/**
 * Where one thread writes a step's state.
 *
 * @param store takes all key groups, but only puts: it reads as empty. Two values for one key fail
 *     the import.
 * @param ids are unique among all threads that write to the step
 */
public record Target(ByteStore store, UniqueIds ids, MemoryAccount memory) {}

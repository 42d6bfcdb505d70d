package dev.strobe.execution.operator;

import dev.strobe.connector.BlockingExecutor;
import dev.strobe.state.ByteStore;
import dev.strobe.state.KeyGroupRange;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** An operator's access to the engine. Only the task's thread may use it, unless noted. */
public interface OperatorContext {
  /** The step's name, which also names its state. */
  String name();

  /** The index of this task in its stage. */
  int partition();

  /** The key groups that this task owns; never empty. */
  KeyGroupRange keyGroups();

  OperatorTime time();

  EpochControl epochs();

  /** The operators that consume one of this step's outputs. */
  <T> Receiver<T> output(int port);

  /** The edges that leave this step, in the plan's order. */
  List<EdgeOutput> edgeOutputs();

  /** The step's store; only for a step that declares a state layout. */
  ByteStore store();

  SpillFile newSpillFile();

  /** The splits that this task reads, if the step is a source. */
  List<byte[]> splits();

  /** Where the operator reports the heap that it holds. */
  MemoryAccount memory();

  /**
   * Runs blocking work on other threads.
   *
   * @param whenEnded runs on the work's thread after each piece of work. To wake the task, pass
   *     {@link EpochControl#announceWork}.
   */
  BlockingExecutor blockingExecutor(Runnable whenEnded);

  /** What all of the job's operators in this process share. */
  JobResources resources();

  /**
   * Fails the task, even if user code upstream catches the returned exception.
   *
   * @return an exception for the caller to throw
   */
  RuntimeException fail(Throwable cause);

  /**
   * As {@link #fail(Throwable)}, and names the call, unless a step downstream has named its own.
   */
  RuntimeException fail(Throwable cause, CallRecord call);

  PoisonControl poison();

  default Lineage lineage() {
    return Lineage.PLAIN;
  }

  /** The description of the step's state, or null if it has none. */
  @Nullable String stateLayout();

  /**
   * Whether to finalize marks and bundles. A rehearsal does not, since its commits do not count.
   */
  default boolean finalizes() {
    return true;
  }
}

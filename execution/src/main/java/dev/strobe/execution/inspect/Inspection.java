package dev.strobe.execution.inspect;

import dev.strobe.execution.operator.Probe;
import java.io.Serializable;
import java.util.List;
import java.util.Map;

/**
 * A request that tasks collect something. A task starts when it first gets the request, and hands
 * over what it has each time that it gets the request again. It stops once nobody asks.
 */
public sealed interface Inspection extends Serializable {
  /** Asks for the stacks of busy tasks. The id tells requests apart. */
  record Stacks(long id) implements Inspection {}

  /** Asks each task for the next elements that leave a step, up to a count. */
  record Elements(long id, String step, int count) implements Inspection {}

  /** An element that has left a step, as its {@link Probe} copied it. */
  record Sampled(int task, int port, Serializable copy) implements Serializable {}

  /** What one task has collected since it was last asked. Stacks come with their counts. */
  record Findings(Map<FoldedStack, Integer> stacks, List<Sampled> elements)
      implements Serializable {}
}

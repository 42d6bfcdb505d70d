package dev.strobe.execution.inspect;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Holds what one task has found for one {@link Inspection}, until it is fetched. Thread-safe. */
final class Collector {
  /** It outlasts the wait for an executor that is slow to answer. */
  private static final long LEASE_NANOS = 3_000_000_000L;

  /** How long a task may spend on copies in all. */
  private static final long COPYING_NANOS = 250_000_000;

  private final Inspection request;
  private final Map<FoldedStack, Integer> stacks = new HashMap<>();
  private final List<Inspection.Sampled> elements = new ArrayList<>();
  private int copied;
  private long copyingNanos;
  private long askedAt;

  Collector(Inspection request, long now) {
    this.request = request;
    this.askedAt = now;
  }

  boolean wantsStacks() {
    return request instanceof Inspection.Stacks;
  }

  synchronized boolean wantsOutputOf(String step) {
    return request instanceof Inspection.Elements wanted
        && copied < wanted.count()
        && copyingNanos < COPYING_NANOS
        && wanted.step().equals(step);
  }

  synchronized void add(FoldedStack stack) {
    stacks.merge(stack, 1, Integer::sum);
  }

  synchronized void add(Inspection.Sampled element, long tookNanos) {
    elements.add(element);
    copied++;
    copyingNanos += tookNanos;
  }

  synchronized Inspection.Findings take(long now) {
    askedAt = now;
    Inspection.Findings found = new Inspection.Findings(Map.copyOf(stacks), List.copyOf(elements));
    stacks.clear();
    elements.clear();
    return found;
  }

  synchronized boolean isAbandoned(long now) {
    return now - askedAt > LEASE_NANOS;
  }
}

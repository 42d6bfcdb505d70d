package dev.strobe.execution.inspect;

import dev.strobe.execution.operator.Clock;
import dev.strobe.execution.operator.Probe;
import dev.strobe.execution.operator.Receiver;
import java.io.Serializable;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Watches one task. Without probes, as in a job that has no console, it stays out of the way of the
 * elements. It never waits for the task, so it also works on one that is stuck.
 */
public final class TaskInspector {
  /** For {@link #link}, if another consumer's link samples the port. */
  public static final int NO_PORT = -1;

  private final List<String> steps;
  private final Map<String, Probe> probes;
  private final int partition;
  private final Clock clock;
  private final Executor helpers;
  private final Activity activity = new Activity();
  private final Map<Integer, KeySampler> keys = new HashMap<>();
  private final Map<Inspection, Collector> collectors = new ConcurrentHashMap<>();

  // Guarded by this.
  private final long[] stepNanos;
  private long commitNanos;
  private long engineNanos;
  private long backPressureNanos;
  private long idleNanos;

  /** Takes the names of the stage's steps in order, and their probes by name. */
  public TaskInspector(
      List<String> steps, Map<String, Probe> probes, int partition, Clock clock, Executor helpers) {
    this.steps = steps;
    this.probes = probes;
    this.partition = partition;
    this.clock = clock;
    this.helpers = helpers;
    this.stepNanos = new long[steps.size()];
    for (int step = 0; step < steps.size(); step++) {
      Probe probe = probes.get(steps.get(step));
      String keyedStep = probe == null ? null : probe.keyedStep();
      if (probe != null && keyedStep != null) {
        keys.put(step, new KeySampler(keyedStep, probe, clock, partition));
      }
    }
  }

  public boolean isEnabled() {
    return !probes.isEmpty();
  }

  public Activity activity() {
    return activity;
  }

  /** Returns the receiver through which a producer's port is to reach a consumer. */
  public <T> Receiver<T> link(int producer, int port, int consumer, Receiver<T> next) {
    if (!isEnabled()) {
      return next;
    }
    Receiver<T> whileInspected =
        element -> {
          if (port != NO_PORT) {
            offer(steps.get(producer), port, element);
          }
          int caller = activity.markedStep;
          activity.markedStep = consumer;
          try {
            StackMarks.call(consumer, next, element);
          } finally {
            activity.markedStep = caller;
          }
        };
    KeySampler sampler = producer == consumer ? null : keys.get(consumer);
    return Links.create(activity, consumer, next, whileInspected, sampler);
  }

  private void offer(String step, int port, Object element) {
    for (Collector collector : collectors.values()) {
      Probe probe = collector.wantsOutputOf(step) ? probes.get(step) : null;
      if (probe != null) {
        long began = clock.nanos();
        Serializable copy = probe.copy(port, element, helpers);
        if (copy != null) {
          collector.add(new Inspection.Sampled(partition, port, copy), clock.nanos() - began);
        }
      }
    }
  }

  /** Returns the keys that were counted at a step's input. Only the task's thread may call this. */
  public @Nullable KeyCounts keysAt(int step) {
    KeySampler sampler = keys.get(step);
    return sampler == null ? null : sampler.read();
  }

  /** Starts or continues an inspection, and returns what it has found since the last call. */
  public synchronized Inspection.Findings inspect(Inspection request) {
    long now = clock.nanos();
    if (request instanceof Inspection.Elements wanted && !probes.containsKey(wanted.step())) {
      return new Inspection.Findings(Map.of(), List.of());
    }
    Collector collector = collectors.computeIfAbsent(request, each -> new Collector(each, now));
    activity.inspected = true;
    return collector.take(now);
  }

  /**
   * Charges a span of time to what the task is doing now.
   *
   * @param waits whether its thread waits for a signal
   */
  public synchronized void sampleTime(long nanos, boolean waits) {
    int current = activity.current();
    if (waits && current == Activity.ENGINE) {
      idleNanos += nanos;
    } else if (waits) {
      backPressureNanos += nanos;
    } else if (current == Activity.ENGINE) {
      engineNanos += nanos;
    } else if (current == Activity.COMMIT) {
      commitNanos += nanos;
    } else {
      stepNanos[current] += nanos;
    }
    dropAbandonedInspections();
  }

  /** Whether the task is in its first step, and not in the fused steps after it. */
  public boolean isInHead() {
    return activity.current() == 0;
  }

  /** Charges a span of time to the wait for input. */
  public synchronized void sampleIdleTime(long nanos) {
    idleNanos += nanos;
    dropAbandonedInspections();
  }

  private void dropAbandonedInspections() {
    if (activity.inspected) {
      long now = clock.nanos();
      collectors.values().removeIf(collector -> collector.isAbandoned(now));
      activity.inspected = !collectors.isEmpty();
    }
  }

  /** Takes the stack of the task's thread, if anyone wants it and the task is in a step. */
  public void sampleStack(Supplier<StackTraceElement[]> stacks) {
    int outer = activity.step;
    if (outer < 0 || !activity.inspected) {
      return;
    }
    List<Collector> wanting = collectors.values().stream().filter(Collector::wantsStacks).toList();
    if (wanting.isEmpty()) {
      return;
    }
    StackTraceElement[] stack = stacks.get();
    int step = StackMarks.read(stack, activity.step == outer ? outer : Activity.ENGINE);
    if (step >= 0) {
      FoldedStack folded = FoldedStack.of(steps.get(step), stack);
      wanting.forEach(collector -> collector.add(folded));
    }
  }

  public synchronized TaskTime time() {
    return isEnabled()
        ? new TaskTime(
            Arrays.stream(stepNanos).boxed().toList(),
            commitNanos,
            engineNanos,
            backPressureNanos,
            idleNanos)
        : TaskTime.UNKNOWN;
  }
}

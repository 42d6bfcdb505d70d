package dev.strobe.benchmarks.poison;

import java.io.Serializable;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Times the middle of this JVM's one running job. That leaves out its start, the restart for its
 * first poison record, and its end.
 */
public final class SteadyState {
  /** Nanoseconds for each record. The processor's leave out the JVM's compilers and collectors. */
  public record Cost(double wallNanos, double processorNanos) implements Serializable {}

  private record Reading(long wallNanos, long processorNanos) {}

  static final int STRIDE = 1000;

  private static final int STRIDES_PER_POLL = 50;

  private static final Map<Long, Long> nanosByThread = new HashMap<>();
  private static final List<Reading> readings = new ArrayList<>();
  private static long strides;
  private static long first;
  private static long last;

  private SteadyState() {}

  static synchronized void expect(long records) {
    readings.clear();
    strides = 0;
    first = records / STRIDE / 5;
    last = records / STRIDE * 9 / 10;
  }

  /** Notes that another {@link #STRIDE} of records has reached the job's end. */
  static synchronized void advance() {
    strides++;
    if (strides == first || strides == last) {
      pollThreads();
      long processor = nanosByThread.values().stream().mapToLong(Long::longValue).sum();
      readings.add(new Reading(System.nanoTime(), processor));
    } else if (strides % STRIDES_PER_POLL == 0) {
      pollThreads();
    }
  }

  /** A task may end before the others, and its time cannot be read after that. */
  private static void pollThreads() {
    ThreadMXBean threads = ManagementFactory.getThreadMXBean();
    for (long id : threads.getAllThreadIds()) {
      nanosByThread.merge(id, Math.max(0, threads.getThreadCpuTime(id)), Math::max);
    }
  }

  static synchronized Cost cost() {
    if (readings.size() < 2) {
      throw new IllegalStateException("The run is too short to measure. Raise --events.");
    }
    double records = (double) (last - first) * STRIDE;
    return new Cost(
        (readings.get(1).wallNanos() - readings.get(0).wallNanos()) / records,
        (readings.get(1).processorNanos() - readings.get(0).processorNanos()) / records);
  }
}

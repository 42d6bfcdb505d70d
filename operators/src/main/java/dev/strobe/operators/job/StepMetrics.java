package dev.strobe.operators.job;

import org.apache.beam.runners.core.metrics.MetricUpdates;
import org.apache.beam.runners.core.metrics.MetricsContainerImpl;
import org.apache.beam.runners.core.metrics.StringSetData;
import org.jspecify.annotations.Nullable;

/** The metrics of one step in one task: as they stand, and as they stood at the last commit. */
public final class StepMetrics {
  private final String transform;
  private volatile @Nullable MetricsContainerImpl attempted;
  private volatile @Nullable MetricsContainerImpl committed;

  StepMetrics(String transform) {
    this.transform = transform;
  }

  /** Made on first use, since most steps have no metrics. Any thread may update it. */
  public MetricsContainerImpl attempted() {
    MetricsContainerImpl container = attempted;
    return container == null ? create() : container;
  }

  private synchronized MetricsContainerImpl create() {
    MetricsContainerImpl container = attempted;
    if (container == null) {
      container = new MetricsContainerImpl(transform);
      attempted = container;
    }
    return container;
  }

  /** Copies the present values, and returns the action that publishes them as committed. */
  Runnable snapshot() {
    MetricsContainerImpl container = attempted;
    if (container == null) {
      return () -> {};
    }
    MetricsContainerImpl copy = new MetricsContainerImpl(transform);
    addUp(copy, container);
    return () -> committed = copy;
  }

  /** Adds one container's values to another, which then shares nothing with it. */
  static void addUp(MetricsContainerImpl total, MetricsContainerImpl part) {
    // An empty set would take over the other, live set instead of copying it.
    for (MetricUpdates.MetricUpdate<StringSetData> set : part.getCumulative().stringSetUpdates()) {
      total
          .getStringSet(set.getKey().metricName())
          .add(set.getUpdate().stringSet().toArray(new String[0]));
    }
    total.update(part);
  }

  void addTo(MetricsReport report) {
    // Committed first, so that a reader never sees it ahead of attempted.
    MetricsContainerImpl durable = committed;
    if (durable != null) {
      report.addCommitted(transform, durable);
    }
    MetricsContainerImpl live = attempted;
    if (live != null) {
      report.addAttempted(transform, live);
    }
  }
}

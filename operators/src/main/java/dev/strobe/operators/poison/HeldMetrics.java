package dev.strobe.operators.poison;

import dev.strobe.operators.metrics.StepMetrics;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.beam.repackaged.strobe.runners.core.metrics.MetricsContainerImpl;
import org.apache.beam.sdk.metrics.BoundedTrie;
import org.apache.beam.sdk.metrics.Counter;
import org.apache.beam.sdk.metrics.Distribution;
import org.apache.beam.sdk.metrics.Gauge;
import org.apache.beam.sdk.metrics.Histogram;
import org.apache.beam.sdk.metrics.MetricName;
import org.apache.beam.sdk.metrics.MetricsContainer;
import org.apache.beam.sdk.metrics.StringSet;
import org.apache.beam.sdk.util.HistogramData;
import org.jspecify.annotations.Nullable;

/** The metrics of careful calls, until they are known to have passed. */
public final class HeldMetrics implements MetricsContainer {
  /** Most calls touch only counters, which are too cheap to make a container for. */
  private static final class Count implements Counter {
    private final MetricName name;
    private long sum;
    private boolean isTouched;

    Count(MetricName name) {
      this.name = name;
    }

    @Override
    public void inc() {
      sum++;
    }

    @Override
    public void inc(long amount) {
      sum += amount;
    }

    @Override
    public void dec() {
      sum--;
    }

    @Override
    public void dec(long amount) {
      sum -= amount;
    }

    @Override
    public MetricName getName() {
      return name;
    }
  }

  private final transient Map<MetricName, Count> counts = new HashMap<>();
  private final transient List<Count> touched = new ArrayList<>();
  private @Nullable MetricsContainerImpl others;

  /** Adds everything to the step's metrics, and leaves this empty. */
  public void applyTo(StepMetrics metrics) {
    for (int i = 0; i < touched.size(); i++) {
      metrics.attempted().getCounter(touched.get(i).name).inc(touched.get(i).sum);
    }
    if (others != null) {
      metrics.attempted().update(others);
    }
    discard();
  }

  public void discard() {
    for (int i = 0; i < touched.size(); i++) {
      touched.get(i).sum = 0;
      touched.get(i).isTouched = false;
    }
    touched.clear();
    others = null;
  }

  @Override
  public Counter getCounter(MetricName name) {
    Count count = counts.computeIfAbsent(name, Count::new);
    if (!count.isTouched) {
      count.isTouched = true;
      touched.add(count);
    }
    return count;
  }

  @Override
  public Distribution getDistribution(MetricName name) {
    return others().getDistribution(name);
  }

  @Override
  public Gauge getGauge(MetricName name) {
    return others().getGauge(name);
  }

  @Override
  public StringSet getStringSet(MetricName name) {
    return others().getStringSet(name);
  }

  @Override
  public BoundedTrie getBoundedTrie(MetricName name) {
    return others().getBoundedTrie(name);
  }

  @Override
  public Histogram getHistogram(MetricName name, HistogramData.BucketType bucketType) {
    return others().getHistogram(name, bucketType);
  }

  private MetricsContainerImpl others() {
    if (others == null) {
      others = new MetricsContainerImpl(null);
    }
    return others;
  }
}

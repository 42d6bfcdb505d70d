package dev.strobe.operators.job;

import java.util.ArrayList;
import java.util.function.BiFunction;
import org.apache.beam.runners.core.metrics.DefaultMetricResults;
import java.util.function.Function;
import java.util.HashMap;
import org.apache.beam.sdk.util.HistogramData;
import java.util.List;
import java.util.Map;
import org.apache.beam.sdk.metrics.MetricKey;
import org.apache.beam.sdk.metrics.MetricName;
import org.apache.beam.sdk.metrics.MetricResult;
import org.apache.beam.sdk.metrics.MetricResults;
import org.apache.beam.runners.core.metrics.MetricUpdates;
import org.apache.beam.runners.core.metrics.MetricsContainerImpl;

/**
 * Sums up the containers of all tasks. Beam's own summary leaves histograms out, and reports a metric
 * that has no committed value yet as if the runner did not support such values.
 */
final class MetricsReport {
  private final Map<String, MetricsContainerImpl> attempted = new HashMap<>();
  private final Map<String, MetricsContainerImpl> committed = new HashMap<>();

  void addAttempted(String transform, MetricsContainerImpl container) {
    attempted.computeIfAbsent(transform, MetricsContainerImpl::new).update(container);
  }

  void addCommitted(String transform, MetricsContainerImpl container) {
    committed.computeIfAbsent(transform, MetricsContainerImpl::new).update(container);
  }

  MetricResults results() {
    return new DefaultMetricResults(
        collect(MetricUpdates::counterUpdates, (step, name) -> step.getCounter(name).getCumulative()),
        collect(
            MetricUpdates::distributionUpdates,
            (step, name) -> step.getDistribution(name).getCumulative().extractResult()),
        collect(
            MetricUpdates::gaugeUpdates,
            (step, name) -> step.getGauge(name).getCumulative().extractResult()),
        collect(
            MetricUpdates::stringSetUpdates,
            (step, name) -> step.getStringSet(name).getCumulative().extractResult()),
        collect(
            MetricUpdates::boundedTrieUpdates,
            (step, name) -> step.getBoundedTrie(name).getCumulative().extractResult()),
        histograms());
  }

  /** Reading a metric that a container lacks gives that metric's empty value. */
  private <D, R> List<MetricResult<R>> collect(
      Function<MetricUpdates, Iterable<MetricUpdates.MetricUpdate<D>>> ofKind,
      BiFunction<MetricsContainerImpl, MetricName, R> read) {
    List<MetricResult<R>> results = new ArrayList<>();
    attempted.forEach(
        (transform, live) -> {
          for (MetricUpdates.MetricUpdate<D> metric : ofKind.apply(live.getCumulative())) {
            MetricName name = metric.getKey().metricName();
            R durable = read.apply(committedOf(transform), name);
            results.add(MetricResult.create(metric.getKey(), durable, read.apply(live, name)));
          }
        });
    return results;
  }

  private List<MetricResult<HistogramData>> histograms() {
    List<MetricResult<HistogramData>> results = new ArrayList<>();
    attempted.forEach(
        (transform, live) ->
            live.getHistogram()
                .forEach(
                    (id, cell) ->
                        results.add(
                            MetricResult.create(
                                MetricKey.create(transform, id.getKey()),
                                committedOf(transform)
                                    .getHistogram(id.getKey(), id.getValue())
                                    .getCumulative(),
                                cell.getCumulative()))));
    return results;
  }

  private MetricsContainerImpl committedOf(String transform) {
    return committed.computeIfAbsent(transform, MetricsContainerImpl::new);
  }
}

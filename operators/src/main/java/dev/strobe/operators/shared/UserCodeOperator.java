package dev.strobe.operators.shared;

import static dev.strobe.execution.operator.Timestamps.END_OF_TIME;

import dev.strobe.execution.operator.Cancellation;
import dev.strobe.execution.operator.Gauges;
import dev.strobe.execution.operator.Operator;
import dev.strobe.execution.operator.OperatorContext;
import dev.strobe.operators.metrics.StepMetrics;
import java.util.List;
import java.util.Map;
import org.apache.beam.repackaged.strobe.runners.core.metrics.MonitoringInfoConstants;
import org.apache.beam.repackaged.strobe.runners.core.metrics.MonitoringInfoMetricName;
import org.apache.beam.sdk.metrics.MetricName;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.values.CausedByDrain;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** An operator that calls user code, and reports its metrics and failures under its transform. */
public abstract class UserCodeOperator implements Operator {
  private static final Logger LOG = LoggerFactory.getLogger(UserCodeOperator.class);

  protected final OperatorContext context;
  protected final PipelineOptions options;
  protected final StepMetrics metrics;
  private final MetricsSwitch metricsSwitch = MetricsSwitch.ofThisThread();
  private final Cancellation cancellation = Cancellation.ofThisThread();
  private final int metricsIndex;
  private long elements;
  private long publishedElements;
  private long late;
  private long dropped;

  /** Metrics take the transform's name, which differs from the step's if it has several steps. */
  protected UserCodeOperator(OperatorContext context, String transform) {
    this.context = context;
    this.options = BeamResources.of(context).options();
    this.metrics = BeamResources.of(context).metrics().register(transform);
    this.metricsIndex = metricsSwitch.add(metrics);
  }

  @Override
  public final void activate() {
    metricsSwitch.running = metricsIndex;
  }

  /** Activates the operator in a call from upstream. Hand the result to {@link #leave}. */
  protected final int enter() {
    cancellation.throwIfCancelled();
    int caller = metricsSwitch.running;
    metricsSwitch.running = metricsIndex;
    return caller;
  }

  protected final void leave(int caller) {
    metricsSwitch.running = caller;
  }

  @Override
  public final List<byte[]> save() throws Exception {
    List<byte[]> splits = saveState();
    publishElementCount();
    Runnable publishMetrics = metrics.capture(context.epochs().current());
    context.epochs().afterCommit(notice -> publishMetrics.run());
    return splits;
  }

  /** The operator's own part of {@link #save}. */
  protected List<byte[]> saveState() throws Exception {
    return List.of();
  }

  /** Finalization is best effort in Beam's model: the data is safe, so a failure is only logged. */
  protected final void finalizeAfterCommit(DoFn.BundleFinalizer.Callback callback) {
    if (!context.finalizes()) {
      return;
    }
    context
        .epochs()
        .afterCommit(
            notice -> {
              activate();
              try {
                callback.onBundleSuccess();
              } catch (Exception e) {
                LOG.warn("Transform \"{}\" failed to finalize committed work", context.name(), e);
              }
            });
  }

  /** Tells whether timers and panes now fire because a drain has released the watermark. */
  protected final CausedByDrain drainCause() {
    return context.epochs().isDraining() && context.time().inputWatermark() >= END_OF_TIME
        ? CausedByDrain.CAUSED_BY_DRAIN
        : CausedByDrain.NORMAL;
  }

  /** Counts elements that the step has read or processed, for Beam's standard element count. */
  protected final void countElements(int count) {
    elements += count;
  }

  @Override
  public final long elementCount() {
    return elements;
  }

  @Override
  public Gauges gauges() {
    return new Gauges(elements, Gauges.UNKNOWN, Gauges.UNKNOWN, late, dropped, 0, 0);
  }

  private void publishElementCount() {
    if (elements > publishedElements) {
      MetricName name =
          MonitoringInfoMetricName.named(
              MonitoringInfoConstants.Urns.ELEMENT_COUNT,
              Map.of(MonitoringInfoConstants.Labels.PTRANSFORM, context.name()));
      metrics.attempted().getCounter(name).inc(elements - publishedElements);
      publishedElements = elements;
    }
  }

  /** Counts elements that the watermark had passed, but that the step still takes. */
  protected final void countLate(long count) {
    late += count;
  }

  /** Counts elements that came after their window had expired. */
  protected final void countDropped(long count) {
    dropped += count;
    metrics.attempted().getCounter(MetricName.named("strobe", "droppedDueToLateness")).inc(count);
  }
}

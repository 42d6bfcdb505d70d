package dev.strobe.operators.grouping;

import java.util.Collection;
import java.util.List;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.transforms.join.RawUnionValue;
import org.apache.beam.sdk.transforms.windowing.IntervalWindow;
import org.apache.beam.sdk.transforms.windowing.MergeOverlappingIntervalWindows;
import org.apache.beam.sdk.transforms.windowing.WindowFn;
import org.apache.beam.sdk.transforms.windowing.WindowMappingFn;
import org.apache.beam.sdk.values.KV;
import org.joda.time.Duration;

/** Sessions whose gap depends on the element, so that one window can swallow several others. */
final class VariableSessions extends WindowFn<Object, IntervalWindow> {
  private static final long serialVersionUID = 1L;

  @Override
  public Collection<IntervalWindow> assignWindows(AssignContext context) {
    Object value = ((KV<?, ?>) context.element()).getValue();
    long gap = 1 + (Long) (value instanceof RawUnionValue side ? side.getValue() : value) % 4 * 4;
    return List.of(new IntervalWindow(context.timestamp(), Duration.millis(gap)));
  }

  @Override
  public void mergeWindows(MergeContext context) throws Exception {
    MergeOverlappingIntervalWindows.mergeWindows(context);
  }

  @Override
  @SuppressWarnings("deprecation") // Deprecated, yet abstract.
  public boolean isCompatible(WindowFn<?, ?> other) {
    return other instanceof VariableSessions;
  }

  @Override
  public Coder<IntervalWindow> windowCoder() {
    return IntervalWindow.getCoder();
  }

  @Override
  public WindowMappingFn<IntervalWindow> getDefaultWindowMappingFn() {
    throw new UnsupportedOperationException();
  }
}

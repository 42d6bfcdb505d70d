package dev.strobe.operators.splittable;

import static java.util.Objects.requireNonNull;

import dev.strobe.operators.element.Element;
import dev.strobe.operators.pardo.DoFnInstance;
import dev.strobe.operators.pardo.ElementCall;
import org.apache.beam.sdk.transforms.reflect.DoFnInvoker;
import org.apache.beam.sdk.transforms.splittabledofn.RestrictionTracker;
import org.apache.beam.sdk.transforms.splittabledofn.WatermarkEstimator;
import org.jspecify.annotations.Nullable;

/** A call to one of a splittable DoFn's methods, with whichever of their arguments exist so far. */
class RestrictionCall<InputT, OutputT> extends ElementCall<InputT, OutputT> {
  private final DoFnInvoker<InputT, OutputT> invoker;
  @Nullable Object restriction;
  @Nullable Object estimatorState;
  @Nullable RestrictionTracker<?, ?> tracker;
  @Nullable WatermarkEstimator<?> estimator;

  RestrictionCall(DoFnInstance<InputT, OutputT> instance, Element<InputT> element) {
    super(instance, element);
    this.invoker = instance.invoker();
  }

  @Override
  @SuppressWarnings("NullAway") // Null only where the DoFn's own types allow it.
  public Object restriction() {
    return restriction;
  }

  @Override
  @SuppressWarnings("NullAway") // Null only where the DoFn's own types allow it.
  public Object watermarkEstimatorState() {
    return estimatorState;
  }

  @Override
  public RestrictionTracker<?, ?> restrictionTracker() {
    return tracker == null ? invoker.invokeNewTracker(this) : tracker;
  }

  @Override
  public WatermarkEstimator<?> watermarkEstimator() {
    return requireNonNull(estimator);
  }
}

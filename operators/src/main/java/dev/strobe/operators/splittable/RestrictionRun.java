package dev.strobe.operators.splittable;

import dev.strobe.execution.operator.Clock;
import dev.strobe.execution.operator.Receiver;
import dev.strobe.operators.element.Element;
import dev.strobe.operators.pardo.DoFnInstance;
import java.util.function.LongSupplier;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.splittabledofn.RestrictionTracker;
import org.apache.beam.sdk.transforms.splittabledofn.SplitResult;
import org.apache.beam.sdk.transforms.splittabledofn.TimestampObservingWatermarkEstimator;
import org.apache.beam.sdk.transforms.splittabledofn.WatermarkEstimator;
import org.jspecify.annotations.Nullable;

/**
 * One call of a splittable DoFn on one residual, as a bundle of its own.
 *
 * <p>A run is cut (its restriction is checkpointed) when the DoFn tries its next claim. All output
 * for earlier claims has been emitted by then, so the residual and the watermark match the output.
 */
final class RestrictionRun<InputT, OutputT> {
  /** The work that has failed, and what follows it. */
  record Parts<InputT>(Residual<InputT> failed, @Nullable Residual<InputT> rest) {}

  /** Connects a run to its operator. All calls come from the run's thread. */
  interface Context {
    void output(int port, Element<?> element);

    void finalizeAfterCommit(DoFn.BundleFinalizer.Callback callback);

    /** Whether to checkpoint now. It is called between claims, with the run's current watermark. */
    boolean wantsCut(LongSupplier watermark);
  }

  private final DoFnInstance<InputT, OutputT> instance;
  private final Residual<InputT> residual;
  private final Context context;
  private final RestrictionCall<InputT, OutputT> call;
  private final RestrictionTracker<Object, Object> tracker;
  private final WatermarkEstimator<Object> estimator;
  private final LongSupplier watermark;
  private @Nullable Residual<InputT> rest;
  private boolean hasClaimed;
  private @Nullable Object primary;
  private long claims;

  RestrictionRun(
      DoFnInstance<InputT, OutputT> instance, Residual<InputT> residual, Context context) {
    this.instance = instance;
    this.residual = residual;
    this.context = context;
    this.call = residual.newCall(instance);
    this.tracker = instance.invoker().invokeNewTracker(call);
    this.estimator = instance.invoker().invokeNewWatermarkEstimator(call);
    this.watermark = () -> estimator.currentWatermark().getMillis();
    call.tracker =
        tracker instanceof RestrictionTracker.HasProgress
            ? new ProgressTracker()
            : new CuttingTracker();
    call.estimator = estimator;
    instance.connect(this::port, (expiry, callback) -> context.finalizeAfterCommit(callback));
  }

  /** Returns what remains to be done, if anything. */
  @Nullable Residual<InputT> run(Clock clock) {
    instance.startBundle();
    DoFn.ProcessContinuation continuation = instance.invoker().invokeProcessElement(call);
    if (continuation.shouldResume() && rest == null) {
      cut();
    }
    tracker.checkDone();
    instance.finishBundle();
    long delay = continuation.shouldResume() ? continuation.resumeDelay().getMillis() : 0;
    return rest == null ? null : rest.resumingAt(clock.millis() + delay);
  }

  /** How many positions the DoFn has claimed. */
  long claims() {
    return claims;
  }

  /**
   * Splits off what the DoFn had claimed when it threw. If that cannot be done, all of the
   * restriction has failed. Returns null if that is endless, since nothing more would be read.
   */
  @Nullable Parts<InputT> partsAfterFailure() {
    if (claims > 0 && rest == null) {
      cut();
    }
    if (claims > 0 && rest != null && primary != null) {
      return new Parts<>(residual.withRestriction(primary), rest);
    }
    return tracker.isBounded() == RestrictionTracker.IsBounded.BOUNDED && rest == null
        ? new Parts<>(residual, null)
        : null;
  }

  private void cut() {
    long reached = watermark.getAsLong();
    Object estimatorState = estimator.getState();
    SplitResult<Object> split = tracker.trySplit(0);
    if (split != null && split.getResidual() != null) {
      rest = residual.continued(split.getResidual(), estimatorState, reached);
      primary = split.getPrimary();
    }
  }

  private Receiver<Element<?>> port(int port) {
    if (estimator instanceof TimestampObservingWatermarkEstimator<?> observer) {
      return element -> {
        observer.observeTimestamp(element.getTimestamp());
        context.output(port, element);
      };
    }
    return element -> context.output(port, element);
  }

  /** The tracker that the DoFn gets. It cuts the run before a claim when the context asks. */
  private class CuttingTracker extends RestrictionTracker<Object, Object> {
    @Override
    public boolean tryClaim(Object position) {
      // Never cut before the first claim, so that every run makes progress.
      if (hasClaimed && rest == null && context.wantsCut(watermark)) {
        cut();
      }
      hasClaimed = true;
      boolean claimed = tracker.tryClaim(position);
      claims += claimed ? 1 : 0;
      return claimed;
    }

    @Override
    public Object currentRestriction() {
      return tracker.currentRestriction();
    }

    @Override
    public @Nullable SplitResult<Object> trySplit(double fractionOfRemainder) {
      return tracker.trySplit(fractionOfRemainder);
    }

    @Override
    public void checkDone() {
      tracker.checkDone();
    }

    @Override
    public IsBounded isBounded() {
      return tracker.isBounded();
    }
  }

  private final class ProgressTracker extends CuttingTracker
      implements RestrictionTracker.HasProgress {
    @Override
    public Progress getProgress() {
      return ((HasProgress) tracker).getProgress();
    }
  }
}

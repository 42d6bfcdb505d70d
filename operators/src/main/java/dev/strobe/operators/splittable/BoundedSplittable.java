package dev.strobe.operators.splittable;

import static dev.strobe.execution.operator.Timestamps.NEVER;

import dev.strobe.connector.source.Rejection;
import dev.strobe.execution.operator.Cancellation;
import dev.strobe.execution.operator.OperatorContext;
import dev.strobe.operators.element.Element;
import dev.strobe.operators.pardo.DoFnInstance;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongSupplier;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.values.KV;
import org.jspecify.annotations.Nullable;

/** Runs restrictions that end, one at a time, on the task's own thread. */
final class BoundedSplittable<InputT, OutputT> extends JavaSplittable<InputT, OutputT> {
  private static final int RUNS_PER_TURN = 64;
  private static final int MOST_WITNESSES = 4;

  private final @Nullable OutputLimit outputLimit;
  private final Cancellation cancellation = Cancellation.ofThisThread();

  BoundedSplittable(SplittableSpec<InputT> spec, OperatorContext context) {
    super(spec, context);
    this.outputLimit =
        spec.runs() == SplittableSpec.Runs.OUTPUT_LIMITED
            ? new OutputLimit(context.epochs(), clock)
            : null;
  }

  @Override
  public void accept(Element<KV<InputT, KV<Object, Object>>> work) {
    int caller = enter();
    try {
      add(Residual.of(work));
      boolean ran = true;
      while (ran && isQueueFull()) {
        ran = runNext();
      }
    } catch (Throwable t) {
      throw context.fail(t);
    }
    leave(caller);
  }

  @Override
  public boolean work() throws Exception {
    long pauseAt = clock.ticks() + SLICE_MILLIS / 10;
    int runs = 0;
    while (runs < RUNS_PER_TURN && clock.ticks() < pauseAt && runNext()) {
      runs++;
    }
    return runs > 0;
  }

  @Override
  public boolean hasBacklog() {
    return !isOutputLimitReached() && isDue();
  }

  @Override
  public long wakeUpAt() {
    return isOutputLimitReached() ? NEVER : dueAt();
  }

  private boolean isOutputLimitReached() {
    return outputLimit != null && outputLimit.isReached();
  }

  private boolean runNext() throws Exception {
    Residuals.Entry<InputT> entry = isOutputLimitReached() ? null : takeDue();
    if (entry == null) {
      return false;
    }
    InlineContext run = new InlineContext();
    List<Residual<InputT>> rest;
    try {
      rest = listOf(runOnce(entry.residual(), run));
    } catch (RuntimeException e) {
      throw fail(entry.residual(), e);
    }
    if (run.hasFinalizers) {
      requeueFinalizing(entry, rest);
    } else {
      requeue(entry, rest);
    }
    return true;
  }

  private final class InlineContext implements CarefulRun.Host<InputT, OutputT> {
    private final long cutAt = clock.ticks() + SLICE_MILLIS;
    private boolean hasFinalizers;

    @Override
    public DoFnInstance<InputT, OutputT> fn() {
      return instance;
    }

    @Override
    public void renewFn() {
      DoFnInstance<InputT, OutputT> broken = instance;
      instance = newInstance();
      discard(broken);
    }

    @Override
    public List<Residual<InputT>> queued() {
      List<Residual<InputT>> queued = new ArrayList<>();
      residuals.forEachQueued(queued::add);
      return queued.stream().limit(MOST_WITNESSES).toList();
    }

    @Override
    public void setAside(Residual<InputT> poison, Throwable cause) {
      BoundedSplittable.this.setAside(poison, cause);
    }

    @Override
    public void reject(Rejection rejection) {
      rejections.reject(rejection);
    }

    @Override
    public void output(int port, Element<?> element) {
      if (outputLimit != null) {
        outputLimit.countOutput();
      }
      emit(port, element);
    }

    @Override
    public void finalizeAfterCommit(DoFn.BundleFinalizer.Callback callback) {
      hasFinalizers = true;
      BoundedSplittable.this.finalizeAfterCommit(callback);
    }

    @Override
    public boolean wantsCut(LongSupplier watermark) {
      cancellation.throwIfCancelled();
      return isOutputLimitReached() || (!batch && clock.ticks() >= cutAt);
    }
  }
}

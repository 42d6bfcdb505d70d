package dev.strobe.portable.stage;

import static dev.strobe.execution.operator.Timestamps.NEVER;

import dev.strobe.execution.operator.Barrier;
import dev.strobe.execution.operator.Gauges;
import dev.strobe.execution.operator.Operator;
import dev.strobe.execution.operator.OperatorContext;
import dev.strobe.execution.operator.OperatorFactory;
import dev.strobe.execution.operator.Receiver;
import dev.strobe.operators.element.Element;
import dev.strobe.operators.element.ElementType;
import dev.strobe.operators.secrets.StoredSecrets;
import dev.strobe.operators.splittable.ConcurrentRuns;
import dev.strobe.operators.splittable.Residual;
import dev.strobe.operators.splittable.Residuals;
import dev.strobe.operators.splittable.SplittableOperator;
import dev.strobe.operators.view.SideInputs;
import dev.strobe.portable.worker.Bundle;
import dev.strobe.portable.worker.BundleException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.beam.sdk.values.KV;

/**
 * The operator for fused steps of another SDK that start with a splittable DoFn. Each restriction
 * gets its own bundle, which runs concurrently with the task and is split for a commit.
 */
public final class SplittableStage extends SplittableOperator<Object>
    implements Receiver<Element<Object>> {
  /**
   * Describes the stage.
   *
   * @param truncation the step that says what a drain leaves of a restriction
   * @param unbounded whether restrictions may never end, and so must run side by side
   * @param secrets what is to be kept out of the stored restrictions
   */
  public record Factory(
      StageSpec<Object> spec,
      StageSpec<Object> truncation,
      boolean unbounded,
      StoredSecrets secrets)
      implements OperatorFactory {
    @Override
    public String describe() {
      return "runs a splittable DoFn in a worker";
    }

    @Override
    public void startWorkers(int parallelism) throws InterruptedException {
      spec.startWorkers(parallelism);
    }

    @Override
    public Operator create(OperatorContext context) {
      return new SplittableStage(this, spec, context);
    }

    private ElementType<KV<Object, KV<Object, Object>>> storedType() {
      var kept = SizedRestrictions.keptAs(spec.input());
      return kept.withCoder(secrets.hideFrom(kept.coder()));
    }
  }

  private static final int MAX_UNBOUNDED_RUNS = 32;

  private static final long WAIT_MILLIS = 20;

  private static final String NO_LETTER =
      "A splittable DoFn in a worker, such as Python's, cannot be set aside as a dead letter or replayed. Mend it, or catch the exception in it.";

  private record Run(Residuals.Entry<Object> entry, Bundle bundle, boolean isBounded)
      implements ConcurrentRuns.Run<Object> {
    @Override
    public boolean hasEmitted() {
      return bundle.hasEmitted();
    }

    @Override
    public void cut() {
      bundle.split(isBounded);
    }
  }

  private final boolean unbounded;
  private final SizedRestrictions sized;
  private final StageClient client;
  private final StageClient truncation;
  private final List<Element<Object>> truncated = new ArrayList<>();
  private final ConcurrentRuns<Object, Run> runs;
  private long runsEnded;
  private long runsWithOutput;

  private SplittableStage(Factory factory, StageSpec<Object> spec, OperatorContext context) {
    super(context, spec.transform(), factory.storedType(), spec.batch());
    this.unbounded = factory.unbounded();
    this.sized = new SizedRestrictions(spec.input());
    this.runs = new ConcurrentRuns<>(this, unbounded ? MAX_UNBOUNDED_RUNS : 1, this::start);
    this.client = new StageClient(spec, context, context::output, StageClient.StateServer.NONE);
    this.truncation =
        new StageClient(
            factory.truncation(), context, port -> truncated::add, StageClient.StateServer.NONE);
  }

  @Override
  public void use(SideInputs sideInputs) {
    client.use(sideInputs);
    truncation.use(sideInputs);
  }

  @Override
  public void accept(Element<Object> element) {
    try {
      countElements(1);
      client.requireInsert(element, "is splittable");
      for (Element<Object> inOneWindow : element.explodeWindows()) {
        add(Residual.of(SizedRestrictions.keep(inOneWindow)));
      }
      long endedBefore = runsEnded;
      while (isQueueFull() && runsEnded == endedBefore && hasRunsToDo()) {
        boolean unused = advance(WAIT_MILLIS);
      }
    } catch (Throwable t) {
      throw context.fail(t);
    }
  }

  @Override
  public boolean work() throws Exception {
    if (context.epochs().isDraining()) {
      runs.drain();
    }
    return advance(unbounded ? 0 : WAIT_MILLIS);
  }

  /** Advances all runs, waiting up to {@code waitMillis} for the first run only. */
  private boolean advance(long waitMillis) throws Exception {
    boolean moved = runs.startDue();
    long timeout = waitMillis;
    for (Run run : List.copyOf(runs.active())) {
      try {
        moved |= run.bundle.advance(timeout);
        if (run.bundle.hasEnded()) {
          finish(run);
        }
      } catch (BundleException e) {
        throw context.poison().setsAside() ? e.withAdvice(NO_LETTER) : e;
      }
      timeout = 0;
    }
    return moved;
  }

  private Run start(Residuals.Entry<Object> entry) throws InterruptedException {
    Bundle bundle = client.start(sized.encode(entry.residual()), Map.of(), false);
    if (!batch) {
      // A worker reports its watermark, and may send its output, only when a bundle ends.
      bundle.splitAfter(SLICE_MILLIS, !unbounded);
    }
    return new Run(entry, bundle, !unbounded);
  }

  private void finish(Run run) throws Exception {
    runs.active().remove(run);
    runsEnded++;
    runsWithOutput += run.hasEmitted() ? 1 : 0;
    client.ended(run.bundle);
    List<Residual<Object>> rest = sized.leftBy(run.bundle, run.entry.residual(), clock.millis());
    if (run.bundle.response().getRequiresFinalization()) {
      requeueFinalizing(run.entry, rest);
    } else {
      requeue(run.entry, rest);
    }
  }

  @Override
  protected List<Residual<Object>> truncate(Residual<Object> residual) throws Exception {
    truncated.clear();
    truncation.run(sized.encode(residual), Map.of());
    return truncated.stream()
        .map(SizedRestrictions::keep)
        .map(work -> new Residual<>(work, residual.watermark(), residual.resumeAt(), true))
        .toList();
  }

  @Override
  protected long outputCount() {
    return runsWithOutput;
  }

  /** Neither the task nor a commit waits for a run without output, so nothing else shows a hang. */
  @Override
  public Gauges gauges() {
    long stuck = runs.active().stream().mapToLong(run -> run.bundle.stuckMillis()).max().orElse(0);
    return super.gauges().withStuckMillis(stuck);
  }

  @Override
  public boolean prepareToEnd(Barrier barrier) {
    return runs.prepareToEnd(barrier);
  }

  @Override
  public void endEpoch(Barrier barrier) {
    runs.endEpoch();
  }

  @Override
  public boolean hasBacklog() {
    return hasMessages() || (!unbounded && !runs.isCommitting() && hasRunsToDo());
  }

  private boolean hasRunsToDo() {
    return !runs.active().isEmpty() || runs.isStartDue();
  }

  private boolean hasMessages() {
    return runs.active().stream().anyMatch(run -> run.bundle.hasMessages());
  }

  @Override
  public long wakeUpAt() {
    // Wake up even for an idle run, to notice a worker that hangs.
    long watchAt = runs.active().isEmpty() ? NEVER : clock.ticks() + SLICE_MILLIS;
    return hasMessages() ? clock.ticks() : Math.min(runs.nextStartAt(), watchAt);
  }

  @Override
  protected List<byte[]> saveState() throws Exception {
    client.save();
    truncation.save();
    return super.saveState();
  }

  @Override
  public void close() {
    for (Run run : runs.active()) {
      // A worker in a pool cannot be killed, and would read on for ever.
      run.bundle.abandon(run.isBounded);
    }
  }
}

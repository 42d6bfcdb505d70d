package dev.strobe.operators.pardo;

import dev.strobe.execution.operator.Cancellation;
import dev.strobe.execution.operator.OperatorContext;
import dev.strobe.execution.operator.Receiver;
import dev.strobe.operators.element.Element;
import dev.strobe.operators.element.ElementType;
import dev.strobe.operators.metrics.StepMetrics;
import dev.strobe.operators.poison.Call;
import dev.strobe.operators.poison.CallQueue;
import dev.strobe.operators.poison.CallRecorder;
import dev.strobe.operators.poison.CareSchedule;
import dev.strobe.operators.poison.Failures;
import dev.strobe.operators.poison.HeldMetrics;
import dev.strobe.operators.poison.HeldOutput;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.apache.beam.sdk.metrics.MetricsContainer;
import org.apache.beam.sdk.metrics.MetricsEnvironment;
import org.apache.beam.sdk.transforms.DoFn;
import org.joda.time.Instant;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Calls a DoFn that has failed lately. In a job that may hold dead letters, a call's effects apply
 * only if it passes, and a {@link CallQueue} deals with those that do not. In any other job a call
 * runs as usual, with its input and state saved beforehand, so that its failure can be replayed.
 */
final class CarefulDoFn<InputT> implements CallQueue.Target<InputT> {
  private static final Logger LOG = LoggerFactory.getLogger(CarefulDoFn.class);

  static final String HOLD = "a call that has failed, and is being tried again";

  /** The parts of an operator that careful calls work with. */
  record Parts<InputT>(
      OperatorContext context,
      DoFnSpec<InputT> spec,
      DoFnInstance<InputT, ?> instance,
      Bundles bundles,
      StepMetrics metrics,
      CallRecorder<InputT> recorder) {}

  private final OperatorContext context;
  private final DoFnInstance<InputT, ?> instance;
  private final Bundles bundles;
  private final StepMetrics metrics;
  private final CallRecorder<InputT> recorder;
  private final Callee<InputT> callee;
  private final boolean setsAside;
  private final CallQueue<InputT> queue;
  private final CareSchedule schedule;
  private final Deque<Call<InputT>> arrived = new ArrayDeque<>();

  private final List<Receiver<?>> directOutputs;
  private final DoFn.BundleFinalizer directFinalizer;
  private final List<HeldOutput.Port<?>> ports = new ArrayList<>();
  private final MetricsEnvironment.MetricsEnvironmentState threadMetrics =
      MetricsEnvironment.getMetricsEnvironmentStateForCurrentThread();
  private final HeldMetrics heldMetrics = new HeldMetrics();
  private final List<Runnable> heldCallbacks = new ArrayList<>();
  private HeldOutput output;
  private @Nullable HeldOutput spareOutput;
  private boolean isOutputLent;
  private boolean holdsEffects;

  CarefulDoFn(Parts<InputT> parts, Callee<InputT> callee) {
    this.context = parts.context();
    this.instance = parts.instance();
    this.bundles = parts.bundles();
    this.metrics = parts.metrics();
    this.recorder = parts.recorder();
    this.callee = callee;
    this.setsAside = context.poison().setsAside() && !context.lineage().startsSource();
    this.directOutputs = instance.ports();
    this.directFinalizer = instance.finalizer();
    this.output = new HeldOutput(context, ports);
    this.queue = new CallQueue<>(context, this);
    this.schedule = new CareSchedule(context, queue, parts.spec().batch());
    List<Receiver<?>> gates = new ArrayList<>();
    for (DoFnSpec.Output each : parts.spec().outputs()) {
      gates.add(addPort(parts.spec().input().withCoder(each.coder())));
    }
    instance.connect(gates::get, this::finalizeLater);
  }

  @SuppressWarnings("unchecked") // A port's receiver takes that output's type.
  private <T> Receiver<Element<T>> addPort(ElementType<T> type) {
    int index = ports.size();
    Receiver<Element<T>> direct = (Receiver<Element<T>>) directOutputs.get(index);
    HeldOutput.Port<T> port =
        direct.target() instanceof ParDoOperator
            ? HeldOutput.Port.fused(type, direct)
            : HeldOutput.Port.of(type, direct);
    ports.add(port);
    return element -> {
      if (holdsEffects) {
        output.add(index, port, element);
      } else {
        direct.accept(element);
      }
    };
  }

  private void finalizeLater(Instant expiry, DoFn.BundleFinalizer.Callback callback) {
    if (holdsEffects) {
      heldCallbacks.add(() -> directFinalizer.afterBundleCommit(expiry, callback));
    } else {
      directFinalizer.afterBundleCommit(expiry, callback);
    }
  }

  /** Takes a call, which is made in a later {@link #run}. */
  void add(Call<InputT> call) {
    arrived.add(call);
  }

  /**
   * Makes the calls that can be made. No state row may be selected.
   *
   * @param all whether to go on even with too few calls to fill a bundle
   */
  void run(boolean all) {
    for (Call<InputT> call = arrived.poll(); call != null; call = arrived.poll()) {
      submit(call, arrived.isEmpty());
    }
    queue.run(all || !setsAside);
  }

  /** Like {@link #add} and {@link #run} together, if no other call has been added. */
  void run(Call<InputT> call) {
    submit(call, true);
    queue.run(!setsAside);
  }

  private void submit(Call<InputT> call, boolean isLast) {
    if (!call.isRepeatable() || !(setsAside || call.isFedBack())) {
      queue.settle();
      callDirectly(call);
    } else if (isLast) {
      queue.addLast(call);
    } else {
      queue.add(call);
    }
  }

  /** Makes the tries and bundles that are due. */
  void work() {
    queue.retryDue();
    long now = context.time().clock().ticks();
    if (schedule.isBundleDue(now)) {
      queue.run(true);
    }
    schedule.gather(now);
  }

  /** Gives the DoFn back to its operator if it has been quiet for long, and says whether it has. */
  boolean endIfQuiet() {
    boolean isQuiet = schedule.endIfQuiet();
    if (isQuiet) {
      instance.connect(directOutputs::get, directFinalizer);
    }
    return isQuiet;
  }

  /** No call outlasts its epoch, so a commit holds no suspects. */
  void endEpoch() {
    queue.settle();
    queue.epochEnded();
  }

  boolean hasSuspects() {
    return queue.hasSuspects();
  }

  long hold() {
    return queue.hold();
  }

  long wakeUpAt() {
    return schedule.wakeUpAt();
  }

  void close() {
    output.discard();
  }

  private void callDirectly(Call<InputT> call) {
    bundles.ensureOpen();
    try {
      callee.invoke(call);
    } catch (RuntimeException | Error e) {
      callee.rollBack();
      throw fail(call, e);
    }
    callee.keep();
  }

  @Override
  public boolean finishesBundles() {
    return bundles.hasFinish();
  }

  @Override
  public CallQueue.Try tryOut(List<Call<InputT>> calls, boolean isTrial) {
    if (bundles.hasFinish()) {
      bundles.finish();
    }
    if (isOutputLent) {
      output = spareOutput == null ? new HeldOutput(context, ports) : spareOutput;
      spareOutput = null;
      isOutputLent = false;
    }
    MetricsContainer usualMetrics = threadMetrics.activate(heldMetrics);
    holdsEffects = true;
    CallQueue.Try result;
    try {
      bundles.ensureOpen();
      result = invokeAll(calls);
    } finally {
      holdsEffects = false;
      threadMetrics.activate(usualMetrics);
    }
    if (result.failure() == null && !isTrial) {
      applyEffects();
    } else {
      dropEffects(result.failure());
    }
    return result;
  }

  private CallQueue.Try invokeAll(List<Call<InputT>> calls) {
    int returned = 0;
    try {
      for (; returned < calls.size(); returned++) {
        callee.invoke(calls.get(returned));
      }
      if (bundles.hasFinish()) {
        bundles.finish();
      }
      output.seal();
      return new CallQueue.Try(output, null, returned);
    } catch (RuntimeException | Error e) {
      return new CallQueue.Try(null, e, returned);
    }
  }

  private void applyEffects() {
    callee.keep();
    heldMetrics.applyTo(metrics);
    if (!heldCallbacks.isEmpty()) {
      heldCallbacks.forEach(Runnable::run);
      heldCallbacks.clear();
    }
    isOutputLent = true;
  }

  /** Beam reuses no instance that has thrown. After a trial, its fields would remember too much. */
  private void dropEffects(@Nullable Throwable failure) {
    callee.rollBack();
    heldMetrics.discard();
    heldCallbacks.clear();
    output.discard();
    bundles.abandon();
    Cancellation.ofThisThread().throwIfCancelled();
    if (failure != null && Failures.kindOf(failure) == Failures.Kind.FATAL) {
      return;
    }
    try {
      instance.tearDown();
    } catch (RuntimeException e) {
      LOG.warn("Transform \"{}\" failed to close", context.name(), e);
    }
    instance.renew();
    callee.renewed();
  }

  @Override
  public void reuse(HeldOutput empty) {
    // Most output comes back before the next call, and a flag costs the collector nothing.
    if (empty == output) {
      isOutputLent = false;
    } else {
      spareOutput = empty;
    }
  }

  @Override
  public void suspend(Call<InputT> call, boolean suspended) {
    callee.suspend(call, suspended);
  }

  @Override
  public void setAside(Call<InputT> call, Throwable failure) {
    callee.readRow(call, row -> recorder.setAside(failure, call, row));
    callee.skip(call);
  }

  @Override
  public RuntimeException fail(Call<InputT> call, Throwable failure) {
    callee.readRow(
        call,
        row -> {
          throw recorder.fail(failure, call, row);
        });
    return context.fail(failure);
  }
}

package dev.strobe.operators.splittable;

import static dev.strobe.execution.operator.Timestamps.NEVER;
import static java.util.Objects.requireNonNull;

import dev.strobe.execution.operator.Barrier;
import dev.strobe.execution.operator.Deadline;
import dev.strobe.execution.operator.Feeding;
import dev.strobe.execution.operator.Operator;
import dev.strobe.execution.operator.OperatorContext;
import dev.strobe.execution.operator.OperatorFactory;
import dev.strobe.execution.operator.Receiver;
import dev.strobe.operators.element.Element;
import dev.strobe.operators.element.ElementType;
import dev.strobe.operators.pardo.DoFnInstance;
import dev.strobe.operators.pardo.DoFnSpec;
import dev.strobe.operators.poison.Call;
import dev.strobe.operators.poison.CallQueue;
import dev.strobe.operators.poison.CallRecorder;
import dev.strobe.operators.poison.HeldOutput;
import dev.strobe.operators.poison.OpenedLetter;
import dev.strobe.operators.shared.UserCodeOperator;
import dev.strobe.operators.view.SideInputs;
import java.util.List;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.PCollection;
import org.jspecify.annotations.Nullable;

/** Pairs each element with its first restrictions, each with its watermark estimator's state. */
public final class RestrictionSplitter<InputT, OutputT> extends UserCodeOperator
    implements Receiver<Element<InputT>>, SideInputs.User {
  public record Factory<InputT>(
      DoFnSpec<InputT> spec, ElementType<KV<InputT, KV<Object, Object>>> work)
      implements OperatorFactory {
    @Override
    public Operator create(OperatorContext context) {
      return new RestrictionSplitter<>(this, context);
    }
  }

  private final DoFnSpec<InputT> spec;
  private final HeldOutput.Port<KV<InputT, KV<Object, Object>>> port;
  private final CallRecorder<InputT> recorder;
  private DoFnInstance<InputT, OutputT> instance;
  private SideInputs views = SideInputs.NONE;

  /** Null until the step has failed, in a job that may hold dead letters. */
  private @Nullable CallQueue<InputT> careful;

  private RestrictionSplitter(Factory<InputT> factory, OperatorContext context) {
    super(context, factory.spec().transform());
    activate();
    this.spec = factory.spec();
    this.instance = new DoFnInstance<>(spec, options);
    this.port = HeldOutput.Port.of(factory.work(), context.output(0));
    this.recorder = new CallRecorder<>(context, spec.input());
    // An element whose restriction never ends is a whole partition or stream, and not a record.
    boolean ends =
        instance.signature().isBoundedPerElement() == PCollection.IsBounded.BOUNDED
            && !context.lineage().startsSource();
    if (ends && context.poison().setsAside() && context.poison().startsCarefully()) {
      careful = new CallQueue<>(context, new CarefulSplits());
    }
  }

  @Override
  public void use(SideInputs sideInputs) {
    views = sideInputs;
    instance.use(sideInputs);
    recorder.use(sideInputs);
  }

  @Override
  public void accept(Element<InputT> element) {
    countElements(1);
    int caller = enter();
    try {
      element.explodeInto(this::take);
    } catch (Throwable t) {
      throw context.fail(t);
    }
    leave(caller);
  }

  private void take(Element<InputT> element) {
    if (careful != null) {
      Call<InputT> call = recorder.callFor(null, element);
      if (call.isRepeatable()) {
        careful.add(call);
        careful.run(true);
        return;
      }
    }
    try {
      split(element, port.receiver());
    } catch (RuntimeException e) {
      throw recorder.failAfter(e, () -> recorder.callFor(null, element));
    }
  }

  private void split(
      Element<InputT> element, Receiver<Element<KV<InputT, KV<Object, Object>>>> output) {
    RestrictionCall<InputT, OutputT> call =
        new RestrictionCall<>(instance, element) {
          // Beam passes @SplitRestriction's receiver of restrictions as the main receiver.
          @Override
          public DoFn.OutputReceiver<OutputT> outputReceiver(DoFn<InputT, OutputT> fn) {
            return receiverInto(part -> output.accept(pair(element, part.getValue())));
          }
        };
    call.restriction = instance.invoker().invokeGetInitialRestriction(call);
    instance.invoker().invokeSplitRestriction(call);
  }

  private Element<KV<InputT, KV<Object, Object>>> pair(
      Element<InputT> element, Object restriction) {
    RestrictionCall<InputT, OutputT> call = new RestrictionCall<>(instance, element);
    call.restriction = restriction;
    Object estimatorState = instance.invoker().invokeGetInitialWatermarkEstimatorState(call);
    return element.withValue(KV.of(element.getValue(), KV.of(restriction, estimatorState)));
  }

  @Override
  public Feeding feedBack(byte[] contents, Deadline deadline) {
    OpenedLetter<InputT> letter;
    try {
      letter = new OpenedLetter<>(contents, recorder, false);
      letter.checkInTime(context.time(), deadline);
    } catch (OpenedLetter.Refusal refusal) {
      return refusal.asAnswer();
    }
    CallQueue<InputT> queue =
        careful == null ? new CallQueue<>(context, new CarefulSplits()) : careful;
    careful = queue;
    queue.add(letter.claim(recorder.callFor(null, requireNonNull(letter.element()))));
    queue.run(true);
    return new Feeding.Taken();
  }

  @Override
  public boolean work() {
    if (careful != null) {
      careful.retryDue();
    }
    return false;
  }

  @Override
  public boolean hasBacklog() {
    return careful != null && careful.hasSuspects();
  }

  @Override
  public long wakeUpAt() {
    return careful == null ? NEVER : careful.nextTryAt();
  }

  @Override
  public long eventTimeHold() {
    return careful == null ? NEVER : careful.hold();
  }

  @Override
  public void endEpoch(Barrier barrier) {
    if (careful != null) {
      careful.settle();
      careful.epochEnded();
    }
  }

  @Override
  public void close() {
    instance.tearDown();
  }

  /** Splits one element at a time, and passes its restrictions on only if it has them all. */
  private final class CarefulSplits implements CallQueue.Target<InputT> {
    @Override
    public boolean finishesBundles() {
      return false;
    }

    @Override
    public CallQueue.Try tryOut(List<Call<InputT>> calls, boolean isTrial) {
      HeldOutput held = new HeldOutput(context, List.of(port));
      try {
        split(calls.get(0).takeElement(), work -> held.add(0, port, work));
        held.seal();
        return new CallQueue.Try(held, null, 1);
      } catch (RuntimeException e) {
        held.discard();
        DoFnInstance<InputT, OutputT> broken = instance;
        instance = new DoFnInstance<>(spec, options);
        instance.use(views);
        broken.tearDown();
        return new CallQueue.Try(null, e, 0);
      }
    }

    @Override
    public void reuse(HeldOutput empty) {}

    @Override
    public void suspend(Call<InputT> call, boolean suspended) {}

    @Override
    public void setAside(Call<InputT> call, Throwable failure) {
      recorder.setAside(failure, call, null);
    }

    @Override
    public RuntimeException fail(Call<InputT> call, Throwable failure) {
      return recorder.fail(failure, call, null);
    }
  }
}

package dev.strobe.operators.pardo;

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
import dev.strobe.operators.poison.CallRecorder;
import dev.strobe.operators.poison.OpenedLetter;
import dev.strobe.operators.shared.UserCodeOperator;
import dev.strobe.operators.view.SideInputs;
import org.jspecify.annotations.Nullable;

/** Calls a DoFn that has no state, timers or restrictions. */
public final class ParDoOperator<InputT, OutputT> extends UserCodeOperator
    implements Receiver<Element<InputT>>, SideInputs.User {
  public record Factory<InputT>(DoFnSpec<InputT> spec) implements OperatorFactory {
    @Override
    public String describe() {
      return "calls a DoFn";
    }

    @Override
    public void warmUp(int parallelism) {
      spec.generateInvoker();
    }

    @Override
    public Operator create(OperatorContext context) {
      return new ParDoOperator<>(spec, context);
    }
  }

  private final DoFnInstance<InputT, OutputT> instance;

  private final Bundles bundles;
  private final boolean observesWindow;
  private final CarefulDoFn.Parts<InputT> parts;
  private @Nullable CarefulDoFn<InputT> careful;

  private ParDoOperator(DoFnSpec<InputT> spec, OperatorContext context) {
    super(context, spec.transform());
    activate();
    this.instance = new DoFnInstance<>(spec, options);
    instance.connect(context::output, (expiry, callback) -> finalizeAfterCommit(callback));

    this.bundles = new Bundles(instance, spec, context.time());
    this.observesWindow = instance.signature().processElement().observesWindow();
    this.parts =
        new CarefulDoFn.Parts<>(
            context, spec, instance, bundles, metrics, new CallRecorder<>(context, spec.input()));
    if (context.poison().startsCarefully()) {
      careful = newCareful();
    }
  }

  private CarefulDoFn<InputT> newCareful() {
    return new CarefulDoFn<>(parts, call -> invoke(call.takeElement()));
  }

  /** The {@code SideInputGate} that calls this also gives each element a single window. */
  @Override
  public void use(SideInputs sideInputs) {
    instance.use(sideInputs);
    parts.recorder().use(sideInputs);
  }

  @Override
  public void accept(Element<InputT> element) {
    int caller = enter();
    try {
      countElements(1);
      if (observesWindow && element.getWindows().size() > 1) {
        element.explodeInto(this::process);
      } else {
        process(element);
      }
    } catch (Throwable t) {
      throw context.fail(t);
    }
    leave(caller);
  }

  private void process(Element<InputT> element) {
    if (careful != null) {
      careful.run(parts.recorder().callFor(null, element));
      return;
    }
    bundles.ensureOpen();
    try {
      invoke(element);
    } catch (RuntimeException | Error e) {
      throw parts.recorder().failAfter(e, () -> parts.recorder().callFor(null, element));
    }
  }

  private void invoke(Element<InputT> element) {
    instance.invoker().invokeProcessElement(new ElementCall<>(instance, element));
  }

  @Override
  public Feeding feedBack(byte[] contents, Deadline deadline) {
    OpenedLetter<InputT> letter;
    try {
      letter = new OpenedLetter<>(contents, parts.recorder(), false);
      letter.checkInTime(context.time(), deadline);
    } catch (OpenedLetter.Refusal refusal) {
      return refusal.asAnswer();
    }
    CarefulDoFn<InputT> calls = careful == null ? newCareful() : careful;
    careful = calls;
    countElements(1);
    requireNonNull(letter.element())
        .explodeInto(element -> calls.add(letter.claim(parts.recorder().callFor(null, element))));
    calls.run(false);
    return new Feeding.Taken();
  }

  @Override
  public boolean work() {
    if (careful != null) {
      careful.work();
      careful = careful.endIfQuiet() ? null : careful;
    }
    return bundles.finishIfDue();
  }

  @Override
  public boolean hasBacklog() {
    return careful != null && careful.hasSuspects();
  }

  @Override
  public long wakeUpAt() {
    return Math.min(bundles.dueAt(), careful == null ? NEVER : careful.wakeUpAt());
  }

  @Override
  public long eventTimeHold() {
    return Math.min(bundles.hold(), careful == null ? NEVER : careful.hold());
  }

  @Override
  public String describeHold() {
    return hasBacklog() ? CarefulDoFn.HOLD : "an open bundle";
  }

  @Override
  public void endEpoch(Barrier barrier) {
    if (careful != null) {
      careful.endEpoch();
    }
    bundles.finish();
  }

  @Override
  public void close() {
    if (careful != null) {
      careful.close();
    }
    instance.tearDown();
  }
}

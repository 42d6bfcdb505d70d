package dev.strobe.operators.splittable;

import static java.util.Objects.requireNonNull;

import dev.strobe.execution.operator.CallRecord;
import dev.strobe.execution.operator.Deadline;
import dev.strobe.execution.operator.Feeding;
import dev.strobe.execution.operator.OperatorContext;
import dev.strobe.execution.operator.Receiver;
import dev.strobe.operators.element.Element;
import dev.strobe.operators.pardo.DoFnInstance;
import dev.strobe.operators.pardo.DoFnSpec;
import dev.strobe.operators.poison.CallRecorder;
import dev.strobe.operators.poison.FailedCall;
import dev.strobe.operators.poison.Failures;
import dev.strobe.operators.poison.OpenedLetter;
import dev.strobe.operators.poison.Rejections;
import dev.strobe.operators.view.SideInputs;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.beam.sdk.transforms.windowing.GlobalWindows;
import org.apache.beam.sdk.values.KV;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The base of the operators that run a splittable Java DoFn. It holds the DoFn and its outputs. */
abstract class JavaSplittable<InputT, OutputT> extends SplittableOperator<InputT>
    implements Receiver<Element<KV<InputT, KV<Object, Object>>>> {
  private static final Logger LOG = LoggerFactory.getLogger(JavaSplittable.class);

  final DoFnSpec<InputT> spec;

  /** The copy of the DoFn for calls on the task's own thread. */
  DoFnInstance<InputT, OutputT> instance;

  private final List<Receiver<Element<?>>> ports = new ArrayList<>();
  final Supervision supervisor;
  final Rejections rejections;
  private final CallRecorder<KV<InputT, KV<Object, Object>>> recorder;

  /** A connector's reader is never careful: it knows its records, and rejects them itself. */
  private volatile boolean isCareful;

  SideInputs sideInputs = SideInputs.NONE;

  private final AtomicReference<@Nullable Residual<InputT>> passed = new AtomicReference<>();

  private @Nullable Element<?> emitting;

  JavaSplittable(SplittableSpec<InputT> splittable, OperatorContext context) {
    super(context, splittable.doFn().transform(), splittable.work(), splittable.doFn().batch());
    activate();
    this.spec = splittable.doFn();
    this.supervisor = splittable.supervisor().create();
    this.instance = new DoFnInstance<>(spec, options);
    this.recorder = new CallRecorder<>(context, splittable.work());
    this.rejections =
        new Rejections(context, () -> supervisor.supervisor().newParser(instance.doFn()));
    this.isCareful =
        context.poison().setsAside()
            && context.poison().startsCarefully()
            && !supervisor.hasAdapter();
    for (int port = 0; port < spec.outputs().size(); port++) {
      ports.add(context.output(port));
    }
  }

  @Override
  public final void use(SideInputs views) {
    sideInputs = views;
    instance.use(views);
    recorder.use(views);
  }

  final void emit(int port, Element<?> element) {
    countElements(1);
    emitting = element;
    ports.get(port).accept(element);
    emitting = null;
  }

  @Override
  public final @Nullable String sourcePosition() {
    Object value = emitting == null ? null : emitting.getValue();
    return value == null ? null : supervisor.supervisor().positionOf(value);
  }

  /** Runs the DoFn once. Any thread may call this, with an instance of its own. */
  final @Nullable Residual<InputT> runOnce(
      Residual<InputT> residual, CarefulRun.Host<InputT, OutputT> run) {
    if (isCareful) {
      return new CarefulRun<>(run, clock, metrics, passed, context.lineage().startsSource())
          .run(residual);
    }
    DoFnInstance<InputT, OutputT> own = run.fn();
    return supervisor.run(
        own.doFn(),
        residual,
        clock.millis(),
        run::reject,
        checked -> new RestrictionRun<>(own, checked, run).run(clock));
  }

  /** Tears down a DoFn that has thrown. Any thread may call this, with an instance of its own. */
  final void discard(DoFnInstance<InputT, OutputT> broken) {
    try {
      broken.tearDown();
    } catch (RuntimeException e) {
      LOG.warn("Transform \"{}\" failed to close", context.name(), e);
    }
  }

  final DoFnInstance<InputT, OutputT> newInstance() {
    DoFnInstance<InputT, OutputT> fresh = new DoFnInstance<>(spec, options);
    fresh.use(sideInputs);
    return fresh;
  }

  /** Fails the task, and names the restriction as it was when its run began. */
  final RuntimeException fail(Residual<InputT> residual, Throwable cause) {
    if (cause instanceof CarefulRun.Unproven unproven) {
      return Failures.undecided(fail(residual, unproven.failure), /* followsProgress= */ false);
    }
    try {
      return context.fail(cause, describe(residual, cause));
    } catch (RuntimeException unencodable) {
      return context.fail(cause);
    }
  }

  final void setAside(Residual<InputT> poison, Throwable cause) {
    context.poison().setAside(describe(poison, cause));
  }

  private CallRecord describe(Residual<InputT> residual, Throwable cause) {
    return recorder.describeAs(FailedCall.Kind.RESTRICTION, residual.work(), null, cause);
  }

  @Override
  public final Feeding feedBack(byte[] contents, Deadline deadline) throws Exception {
    FailedCall call = FailedCall.parse(contents);
    if (call.kind() == FailedCall.Kind.RAW_RECORD) {
      return spec.input().windowing().getWindowFn() instanceof GlobalWindows
          ? rejections.feedBack(call, deadline, (raw, element) -> emit(mainPort(), element))
          : new Feeding.Kept("Its step reads in windows, of which a raw record has none.");
    }
    if (call.kind() != FailedCall.Kind.RESTRICTION) {
      return new Feeding.Kept("Its step is now a splittable DoFn, which takes only restrictions.");
    }
    // A restriction may emit at any time from its element's on, and the deadline is for that one.
    try {
      var letter = new OpenedLetter<>(contents, recorder, false);
      letter.checkInTime(context.time(), deadline);
      isCareful |= context.poison().setsAside() && !supervisor.hasAdapter();
      add(Residual.of(requireNonNull(letter.element())));
      return new Feeding.Taken();
    } catch (OpenedLetter.Refusal refusal) {
      return refusal.asAnswer();
    }
  }

  private int mainPort() {
    String tag = spec.deserialize().getMainOutputTag().getId();
    return spec.outputs().stream().map(DoFnSpec.Output::tag).toList().indexOf(tag);
  }

  /** A Java DoFn leaves at most one residual. */
  final List<Residual<InputT>> listOf(@Nullable Residual<InputT> rest) {
    return rest == null ? List.of() : List.of(rest);
  }

  @Override
  protected final List<Residual<InputT>> truncate(Residual<InputT> residual) {
    return listOf(residual.truncate(instance));
  }

  @Override
  protected final long outputCount() {
    return elementCount();
  }

  @Override
  public void close() throws Exception {
    try (supervisor;
        rejections) {
      instance.tearDown();
    }
  }
}

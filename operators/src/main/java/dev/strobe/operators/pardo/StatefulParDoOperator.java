package dev.strobe.operators.pardo;

import static java.util.Objects.requireNonNull;

import dev.strobe.execution.operator.Barrier;
import dev.strobe.execution.operator.Deadline;
import dev.strobe.execution.operator.Feeding;
import dev.strobe.execution.operator.Operator;
import dev.strobe.execution.operator.OperatorContext;
import dev.strobe.execution.operator.OperatorFactory;
import dev.strobe.execution.operator.Receiver;
import dev.strobe.operators.cells.CellRow;
import dev.strobe.operators.cells.RowAccess;
import dev.strobe.operators.cells.RowStateInternals;
import dev.strobe.operators.cells.RowTimer;
import dev.strobe.operators.cells.RowTimerInternals;
import dev.strobe.operators.element.Codec;
import dev.strobe.operators.element.Element;
import dev.strobe.operators.element.ElementType;
import dev.strobe.operators.layout.Layout;
import dev.strobe.operators.poison.Call;
import dev.strobe.operators.poison.CallRecorder;
import dev.strobe.operators.poison.OpenedLetter;
import dev.strobe.operators.state.StateRow;
import dev.strobe.operators.state.TimeKind;
import dev.strobe.operators.view.SideInputs;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.apache.beam.repackaged.strobe.runners.core.SimpleDoFnRunner;
import org.apache.beam.repackaged.strobe.runners.core.StateInternals;
import org.apache.beam.sdk.state.TimeDomain;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.reflect.DoFnSignature;
import org.apache.beam.sdk.transforms.reflect.DoFnSignatures;
import org.apache.beam.sdk.transforms.windowing.BoundedWindow;
import org.apache.beam.sdk.values.KV;
import org.joda.time.Instant;
import org.jspecify.annotations.Nullable;

/** Calls a stateful Java DoFn through Beam's {@link SimpleDoFnRunner}, which checks its timers. */
public final class StatefulParDoOperator<K, V, OutputT> extends StatefulOperator<K, V> {
  public record Factory<K, V>(DoFnSpec<KV<K, V>> spec, Layout.Expiry expiry, boolean sortsInput)
      implements OperatorFactory {
    public static <K, V> Factory<K, V> of(DoFnSpec<KV<K, V>> spec, DoFn<?, ?> fn) {
      DoFnSignature signature = DoFnSignatures.signatureForDoFn(fn);
      return new Factory<>(
          spec,
          WindowExpiry.kindOf(signature),
          signature.processElement().requiresTimeSortedInput());
    }

    @Override
    public String describe() {
      return "calls a DoFn with state or timers";
    }

    @Override
    public long expiryOf(long timestamp) {
      return sortsInput ? spec.input().expiryOf(timestamp) : spec.input().expiryAt(timestamp);
    }

    @Override
    public void warmUp(int parallelism) {
      spec.generateInvoker();
    }

    @Override
    public Operator create(OperatorContext context) {
      return new StatefulParDoOperator<>(spec, expiry, sortsInput, context);
    }
  }

  private final ElementType<KV<K, V>> type;
  private final DoFnInstance<KV<K, V>, OutputT> instance;
  private final Bundles bundles;
  private final Codec<K> keyCodec = Codec.of(keyCoder);
  private final RowAccess access = keyed.access();
  private final Receiver<Element<KV<K, V>>> admit = this::admit;
  private final StateInternals state;
  private final CallRecorder<KV<K, V>> recorder;
  private final CarefulDoFn.Parts<KV<K, V>> parts;

  /** The timers that rows have yet to fire early, when that is done carefully. */
  private final Map<List<Object>, Iterator<RowTimer>> flushing = new HashMap<>();

  private SimpleDoFnRunner<KV<K, V>, OutputT> runner;
  private @Nullable CarefulDoFn<KV<K, V>> careful;

  private StatefulParDoOperator(
      DoFnSpec<KV<K, V>> spec, Layout.Expiry expiry, boolean sortsInput, OperatorContext context) {
    super(context, spec.transform(), spec.input(), expiry, sortsInput);
    activate();
    this.type = spec.input();
    this.instance = new DoFnInstance<>(spec, options);
    instance.connect(context::output, (limit, callback) -> finalizeAfterCommit(callback));
    this.bundles = new Bundles(instance, spec, time);
    this.state =
        new RowStateInternals(
            access,
            () -> access.key(keyCodec),
            new RowStateInternals.Owner(context.name(), options));
    this.runner = newRunner();
    this.recorder = new CallRecorder<>(context, type);
    this.parts = new CarefulDoFn.Parts<>(context, spec, instance, bundles, metrics, recorder);
    if (context.poison().startsCarefully()) {
      careful = newCareful();
    }
  }

  private CarefulDoFn<KV<K, V>> newCareful() {
    return new CarefulDoFn<>(
        parts, new JournaledRows<>(keyed, this::invoke, () -> runner = newRunner()));
  }

  @Override
  public void use(SideInputs sideInputs) {
    instance.use(sideInputs);
    recorder.use(sideInputs);
    runner = newRunner();
  }

  private SimpleDoFnRunner<KV<K, V>, OutputT> newRunner() {

    return BeamRunners.of(instance, type, state, new RowTimerInternals(access, time, this));
  }

  @Override
  public void accept(Element<KV<K, V>> element) {
    int caller = enter();
    try {
      countElements(1);
      element.explodeInto(admit);
      if (careful != null) {
        careful.run(false);
      }
      shrinkIfNeeded();
    } catch (Throwable t) {
      throw context.fail(t);
    }
    leave(caller);
  }

  /** Careful calls are only gathered while a row is selected. They select their rows themselves. */
  @Override
  protected boolean elementsNeedTheirRow() {
    return careful == null;
  }

  @Override
  protected void onElement(Element<KV<K, V>> element) {
    if (careful != null) {
      careful.add(callFor(element));
      return;
    }
    bundles.ensureOpen();
    try {
      ProcessElementCall.make(runner, element);
    } catch (RuntimeException | Error e) {
      throw recorder.failAfter(e, () -> callFor(element));
    }
  }

  private Call<KV<K, V>> callFor(Element<KV<K, V>> element) {
    return recorder.callFor(keyed.idOf(element.getValue().getKey(), element.window()), element);
  }

  private void invoke(Call<KV<K, V>> call, CellRow row) {
    switch (call.kind()) {
      case ELEMENT -> ProcessElementCall.make(runner, call.takeElement());
      case TIMER -> invokeOnTimer(row, call.timer());
      case WINDOW_EXPIRATION -> invokeOnExpiration(row);
      case RESTRICTION, RAW_RECORD -> throw new IllegalArgumentException(call.kind().name());
    }
  }

  @Override
  protected void wake(CellRow woken, TimeKind due) throws Exception {
    super.wake(woken, due);
    if (careful != null) {
      careful.run(true);
    }
  }

  @Override
  protected void onTimer(CellRow row, RowTimer timer) {
    if (careful != null) {
      careful.add(Call.ofTimer(row.id(), timer));
      return;
    }
    bundles.ensureOpen();
    try {
      invokeOnTimer(row, timer);
    } catch (RuntimeException | Error e) {
      throw recorder.failAfter(e, () -> Call.ofTimer(row.id(), timer));
    }
  }

  private void invokeOnTimer(CellRow row, RowTimer timer) {
    runner.onTimer(
        timer.name().id(),
        timer.name().family(),
        access.key(keyCodec),
        requireNonNull(row.window()),
        Instant.ofEpochMilli(timer.time()),
        Instant.ofEpochMilli(timer.outputTime()),
        timer.name().domain(),
        drainCause());
  }

  @Override
  protected boolean flushTimers(CellRow row) {
    if (careful != null) {
      return flushNextTimer(row);
    }
    for (RowTimer timer : row.timersIn(TimeDomain.PROCESSING_TIME)) {
      if (timer.equals(row.timer(timer.name()))) {
        fire(row, timer);
      }
    }
    RowTimer next;
    while ((next = row.firstTimer(TimeDomain.EVENT_TIME)) != null && firesBeforeExpiry(next, row)) {
      fire(row, next);
    }
    return true;
  }

  /** A careful timer may clear the next, so they fire one for each time that the row is woken. */
  private boolean flushNextTimer(CellRow row) {
    List<Object> id = List.of(ByteBuffer.wrap(row.key()), requireNonNull(row.window()));
    Iterator<RowTimer> timers =
        flushing.computeIfAbsent(id, unused -> row.timersIn(TimeDomain.PROCESSING_TIME).iterator());
    while (timers.hasNext()) {
      RowTimer timer = timers.next();
      if (timer.equals(row.timer(timer.name()))) {
        fire(row, timer);
        return false;
      }
    }
    flushing.remove(id);
    return true;
  }

  @Override
  protected void expire(CellRow row) {
    if (instance.signature().onWindowExpiration() == null) {
      keyed.drop(row);
    } else if (careful != null) {
      careful.add(Call.ofExpiration(row.id()));
      keyed.release(row);
    } else {
      bundles.ensureOpen();
      try {
        invokeOnExpiration(row);
      } catch (RuntimeException | Error e) {
        throw recorder.failAfter(e, () -> Call.ofExpiration(row.id()));
      }
      keyed.drop(row);
    }
  }

  private void invokeOnExpiration(CellRow row) {
    BoundedWindow window = requireNonNull(row.window());
    runner.onWindowExpiration(window, window.maxTimestamp(), access.key(keyCodec));
  }

  @Override
  public Feeding feedBack(byte[] contents, Deadline deadline) {
    try {
      OpenedLetter<KV<K, V>> letter = new OpenedLetter<>(contents, recorder, true);
      StateRow.Id row = rowToEnter(letter, deadline);
      if (row == null) {
        return new Feeding.Elsewhere();
      }

      enter(letter, row);
      return new Feeding.Taken();
    } catch (OpenedLetter.Refusal refusal) {
      return refusal.asAnswer();
    }
  }

  private void enter(OpenedLetter<KV<K, V>> letter, StateRow.Id row) {
    CarefulDoFn<KV<K, V>> calls = careful == null ? newCareful() : careful;
    careful = calls;
    countElements(1);
    Element<KV<K, V>> element = letter.element();
    if (element == null) {
      calls.add(letter.claim(Call.ofTimer(row, letter.timer())));
    } else if (sortsInput()) {
      element.explodeInto(admit);
    } else {
      element.explodeInto(each -> calls.add(letter.claim(callFor(each))));
    }
    calls.run(false);
  }

  /** Calls that wait for their bundle to fill must come before any timer. */
  @Override
  protected void processPending() {
    if (careful != null) {
      careful.work();
      careful.run(true);
      careful = careful.endIfQuiet() ? null : careful;
    }
  }

  /** A suspect's row is suspended, which the store would not remember. */
  @Override
  protected void shrinkIfNeeded() throws Exception {
    if (!hasSuspects()) {
      super.shrinkIfNeeded();
    }
  }

  private boolean hasSuspects() {
    return careful != null && careful.hasSuspects();
  }

  @Override
  public boolean hasBacklog() {
    return hasSuspects() || super.hasBacklog();
  }

  @Override
  public String describeHold() {
    return hasSuspects() ? CarefulDoFn.HOLD : super.describeHold();
  }

  @Override
  public boolean work() throws Exception {
    boolean woke = super.work();
    return bundles.finishIfDue() || woke;
  }

  @Override
  public long wakeUpAt() {
    long next = Math.min(super.wakeUpAt(), bundles.dueAt());
    return careful == null ? next : Math.min(next, careful.wakeUpAt());
  }

  @Override
  public long eventTimeHold() {
    long hold = Math.min(super.eventTimeHold(), bundles.hold());
    return careful == null ? hold : Math.min(hold, careful.hold());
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

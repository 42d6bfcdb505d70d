package dev.strobe.portable.stage;

import dev.strobe.execution.operator.Barrier;
import dev.strobe.execution.operator.Deadline;
import dev.strobe.execution.operator.Feeding;
import dev.strobe.execution.operator.Operator;
import dev.strobe.execution.operator.OperatorContext;
import dev.strobe.execution.operator.OperatorFactory;
import dev.strobe.operators.cells.CellRow;
import dev.strobe.operators.cells.RowTimer;
import dev.strobe.operators.element.Element;
import dev.strobe.operators.layout.Layout;
import dev.strobe.operators.pardo.StatefulOperator;
import dev.strobe.operators.poison.Call;
import dev.strobe.operators.poison.CallRecorder;
import dev.strobe.operators.poison.FailedCall;
import dev.strobe.operators.poison.OpenedLetter;
import dev.strobe.operators.state.StateRow;
import dev.strobe.operators.state.TimeKind;
import dev.strobe.operators.view.SideInputs;
import dev.strobe.portable.worker.WireCodec;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.transforms.windowing.BoundedWindow;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.ValueKind;
import org.jspecify.annotations.Nullable;

/**
 * The operator for fused steps of another SDK, of which the first has state or timers.
 *
 * <p>A bundle fires at most one timer of each row, since that one may change the others. So a row
 * is suspended from when its timer joins the next bundle until that bundle has run.
 */
public final class StatefulStage<K, V> extends StatefulOperator<K, V> {
  public record Factory<K, V>(StageSpec<KV<K, V>> spec, UserStateSpec state)
      implements OperatorFactory {
    @Override
    public String describe() {
      return "runs steps with state or timers in a worker";
    }

    @Override
    public long expiryOf(long timestamp) {
      return state.sortsInput()
          ? spec.input().expiryOf(timestamp)
          : spec.input().expiryAt(timestamp);
    }

    @Override
    public void startWorkers(int parallelism) throws InterruptedException {
      spec.startWorkers(parallelism);
    }

    @Override
    public Operator create(OperatorContext context) {
      return new StatefulStage<>(spec, state, context);
    }
  }

  private record Suspended(CellRow row, boolean expires) {}

  private final UserStateSpec declared;
  private final WireCodec<KV<K, V>> codec;
  private final WorkerTimers<K> timers;
  private final PendingBundle next;
  private final StageClient client;
  private final List<Suspended> suspended = new ArrayList<>();
  private final CarefulStage.Parts<KV<K, V>> parts;
  private @Nullable CarefulStage<KV<K, V>> careful;

  private StatefulStage(StageSpec<KV<K, V>> spec, UserStateSpec declared, OperatorContext context) {
    super(context, spec.transform(), spec.input(), declared.expiry(), declared.sortsInput());
    Coder<BoundedWindow> windowCoder = spec.input().windowCoder();
    this.declared = declared;
    this.codec = new WireCodec<>(spec.input());
    this.timers = new WorkerTimers<>(keyed, time, declared, keyCoder, windowCoder);
    this.next = new PendingBundle(time, spec);
    var state = new UserStateHandler(keyed, keyCoder, windowCoder, declared, timers);
    this.client = new StageClient(spec, context, context::output, state);
    this.parts =
        new CarefulStage.Parts<>(
            context,
            spec,
            client,
            next,
            new CallRecorder<>(context, spec.input(), spec.shownInput()),
            keyed,
            this::send);
    this.careful = context.poison().startsCarefully() ? new CarefulStage<>(parts) : null;
  }

  @Override
  public void use(SideInputs sideInputs) {
    client.use(sideInputs);
    parts.recorder().use(sideInputs);
  }

  @Override
  public void accept(Element<KV<K, V>> element) {
    try {
      countElements(1);
      if (declared.sortsInput()) {
        client.requireInsert(element, "sorts its input by time");
      } else if (careful == null && element.getValueKind() != client.kind()) {
        runBundle();
        client.setKind(element.getValueKind());
      }
      element.explodeInto(this::admit);
      if (careful != null) {
        careful.run(false);
      } else if (next.isFull()) {
        runBundle();
      }
      shrinkIfNeeded();
    } catch (Throwable t) {
      throw context.fail(t);
    }
  }

  /** With an expiration callback, a state row is needed even if it never gets any state. */
  @Override
  protected boolean elementsNeedTheirRow() {
    return declared.expiry() == Layout.Expiry.CALLS_BACK;
  }

  @Override
  protected void onElement(Element<KV<K, V>> element) {
    if (careful == null) {
      codec.write(element, next.addElement());
    } else {
      careful.add(callFor(element));
    }
  }

  private Call<KV<K, V>> callFor(Element<KV<K, V>> element) {
    return parts
        .recorder()
        .callFor(keyed.idOf(element.getValue().getKey(), element.window()), element);
  }

  /** Adds a careful call to the next bundle. */
  private void send(Call<KV<K, V>> call) throws IOException, InterruptedException {
    Element<KV<K, V>> element = call.kind() == FailedCall.Kind.ELEMENT ? call.takeElement() : null;
    ValueKind kind = element == null ? ValueKind.INSERT : element.getValueKind();
    if (kind != client.kind() || next.isFull()) {
      next.runWith(client);
      client.setKind(kind);
    }
    if (element != null) {
      codec.write(element, next.addElement());
      return;
    }
    CellRow row = keyed.select(call.row());
    if (call.kind() == FailedCall.Kind.TIMER) {
      timers.fire(row, call.timer(), drainCause(), next);
    } else {
      timers.fireExpiration(row, declared.expirationFamily(), drainCause(), next);
    }
    keyed.access().done();
  }

  @Override
  public Feeding feedBack(byte[] contents, Deadline deadline)
      throws IOException, InterruptedException {
    try {
      OpenedLetter<KV<K, V>> letter = new OpenedLetter<>(contents, parts.recorder(), true);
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

  private void enter(OpenedLetter<KV<K, V>> letter, StateRow.Id row)
      throws IOException, InterruptedException {
    runBundle();
    CarefulStage<KV<K, V>> calls = careful == null ? new CarefulStage<>(parts) : careful;
    careful = calls;
    countElements(1);
    Element<KV<K, V>> element = letter.element();
    // A timer must not share a bundle with an element of its key.
    calls.run(true);
    if (element == null) {
      calls.add(letter.claim(Call.ofTimer(row, letter.timer())));
    } else if (sortsInput()) {
      element.explodeInto(this::admit);
    } else {
      element.explodeInto(each -> calls.add(letter.claim(callFor(each))));
    }
    calls.run(true);
  }

  /** Calls that wait for their bundle to fill must come before any timer. */
  @Override
  protected void processPending() throws IOException, InterruptedException {
    if (careful != null) {
      careful.work();
      careful.run(true);
      careful = careful.endIfQuiet() ? null : careful;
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
  protected void wake(CellRow row, TimeKind due) throws Exception {
    if (careful != null) {
      super.wake(row, due);
      careful.run(true);
      return;
    }
    if (suspended.isEmpty() && !next.isEmpty()) {
      // The elements came first, and may change what is due.
      runBundle();
      return;
    }
    // No element of another kind is waiting, and a timer's output has the kind INSERT.
    client.setKind(ValueKind.INSERT);
    super.wake(row, due);
    if (next.isFull()) {
      runBundle();
    }
  }

  /** Python's idiom is a timer for window.end, which is just past the window. */
  @Override
  protected boolean firesBeforeExpiry(RowTimer timer, CellRow row) {
    return timer.time() - 1 <= row.expiry();
  }

  @Override
  protected void fire(CellRow row, RowTimer timer) {
    super.fire(row, timer);
    if (careful == null) {
      suspend(row, false);
    }
  }

  @Override
  protected void onTimer(CellRow row, RowTimer timer) {
    if (careful == null) {
      timers.fire(row, timer, drainCause(), next);
    } else {
      careful.add(Call.ofTimer(row.id(), timer));
    }
  }

  @Override
  protected boolean flushTimers(CellRow row) {
    return !WorkerTimers.scheduleFlush(row);
  }

  @Override
  protected void expire(CellRow row) {
    if (declared.expiry() == Layout.Expiry.CALLS_BACK) {
      if (careful == null) {
        timers.fireExpiration(row, declared.expirationFamily(), drainCause(), next);
        suspend(row, true);
      } else {
        careful.add(Call.ofExpiration(row.id()));
      }
      keyed.release(row);
    } else {
      keyed.drop(row);
    }
  }

  private void suspend(CellRow row, boolean expires) {
    row.setSuspended(true);
    suspended.add(new Suspended(row, expires));
  }

  private void runBundle() throws IOException, InterruptedException {
    next.runWith(client);
    for (Suspended each : suspended) {
      CellRow row = keyed.select(each.row());
      row.setSuspended(false);
      if (each.expires()) {
        keyed.drop(row);
      } else {
        keyed.release(row);
      }
    }
    suspended.clear();
  }

  @Override
  protected void shrinkIfNeeded() throws Exception {
    if (suspended.isEmpty() && !hasSuspects()) {
      super.shrinkIfNeeded();
    }
  }

  @Override
  public boolean work() throws Exception {
    boolean due = next.isDue();
    if (due) {
      runBundle();
    }
    boolean woke = super.work();
    if (!suspended.isEmpty()) {
      runBundle();
    }
    shrinkIfNeeded();
    return due || woke;
  }

  @Override
  public long wakeUpAt() {
    return Math.min(super.wakeUpAt(), careful == null ? next.wakeUpAt() : careful.wakeUpAt());
  }

  @Override
  public long eventTimeHold() {
    return Math.min(super.eventTimeHold(), careful == null ? next.eventTimeHold() : careful.hold());
  }

  @Override
  public long processingTimeHold() {
    return Math.min(
        super.processingTimeHold(),
        careful == null ? next.processingTimeHold() : careful.processingTimeHold());
  }

  @Override
  public void endEpoch(Barrier barrier) throws IOException, InterruptedException {
    if (careful != null) {
      careful.endEpoch();
    }
    runBundle();
  }

  @Override
  protected List<byte[]> saveState() throws Exception {
    client.save();
    return super.saveState();
  }
}

package dev.strobe.operators.grouping;

import static java.util.Objects.requireNonNull;

import dev.strobe.execution.operator.Operator;
import dev.strobe.execution.operator.OperatorContext;
import dev.strobe.execution.operator.OperatorFactory;
import dev.strobe.operators.cells.CellRow;
import dev.strobe.operators.cells.RowAccess;
import dev.strobe.operators.cells.RowStateInternals;
import dev.strobe.operators.cells.RowTimer;
import dev.strobe.operators.cells.RowTimerInternals;
import dev.strobe.operators.element.ByteSource;
import dev.strobe.operators.element.Codec;
import dev.strobe.operators.element.Element;
import dev.strobe.operators.element.ElementType;
import dev.strobe.operators.element.KeyedRecords;
import dev.strobe.operators.element.Metadata;
import dev.strobe.operators.element.Whereabouts;
import dev.strobe.operators.state.StateRow;
import dev.strobe.operators.state.TimeKind;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.beam.repackaged.strobe.runners.core.ReduceFn;
import org.apache.beam.repackaged.strobe.runners.core.ReduceFnRunner;
import org.apache.beam.repackaged.strobe.runners.core.StateInternals;
import org.apache.beam.repackaged.strobe.runners.core.StateNamespace;
import org.apache.beam.repackaged.strobe.runners.core.StateNamespaces;
import org.apache.beam.repackaged.strobe.runners.core.TimerInternals;
import org.apache.beam.repackaged.strobe.runners.core.triggers.ExecutableTriggerStateMachine;
import org.apache.beam.repackaged.strobe.runners.core.triggers.TriggerStateMachines;
import org.apache.beam.sdk.state.TimeDomain;
import org.apache.beam.sdk.transforms.windowing.BoundedWindow;
import org.apache.beam.sdk.util.SerializableUtils;
import org.apache.beam.sdk.util.construction.TriggerTranslation;
import org.apache.beam.sdk.values.WindowedValue;
import org.apache.beam.sdk.values.WindowingStrategy;
import org.joda.time.Instant;
import org.jspecify.annotations.Nullable;

/** Groups or combines under any windowing strategy, by Beam's own {@link ReduceFnRunner}. */
public final class ReferenceGrouping<K, InputT, OutputT>
    extends KeyedGrouping<K, CellRow, OutputT> {
  public record Factory<K, OutputT>(GroupingSpec<K, OutputT> spec) implements OperatorFactory {
    @Override
    public String describe() {
      return "has no fast path: Beam's ReduceFnRunner runs the trigger "
          + spec.windowing().getTrigger();
    }

    @Override
    public long expiryOf(long timestamp) {
      return spec.records().expiryAt(timestamp);
    }

    @Override
    public Operator create(OperatorContext context) {
      return new ReferenceGrouping<>(SerializableUtils.clone(spec), context);
    }
  }

  /** Elements are batched by key, up to this size, since a ReduceFnRunner is costly to create. */
  private static final int MAX_PENDING_BYTES = 1 << 20;

  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  private record Pending<T>(byte[] key, int hash, List<WindowedValue<T>> elements) {}

  private final ElementType<InputT> type;
  private final WindowingStrategy<?, BoundedWindow> windowing;
  private final ExecutableTriggerStateMachine trigger;
  private final ReduceFn<K, InputT, OutputT, BoundedWindow> reduceFn;
  private final boolean lifted;
  private final @Nullable Codec<?> accumulators;
  private final Codec<InputT> values;
  private final RowAccess access = new RowAccess(rows);
  private final StateInternals state;
  private final TimerInternals timers;
  private final Map<ByteBuffer, Pending<InputT>> pending = new LinkedHashMap<>();
  private int pendingBytes;

  @SuppressWarnings("unchecked") // InputT stands for whatever the records hold.
  private ReferenceGrouping(GroupingSpec<K, OutputT> spec, OperatorContext context) {
    super(spec, context);
    this.type = (ElementType<InputT>) spec.records();
    this.windowing = (WindowingStrategy<?, BoundedWindow>) spec.windowing();
    this.trigger =
        ExecutableTriggerStateMachine.create(
            TriggerStateMachines.stateMachineForTrigger(
                TriggerTranslation.toProto(windowing.getTrigger())));
    this.reduceFn = (ReduceFn<K, InputT, OutputT, BoundedWindow>) ReduceFns.of(spec, options);
    this.lifted = spec.reducer() instanceof Reducer.Fold<?, ?, ?> fold && fold.lifted();
    this.accumulators =
        spec.reducer() instanceof Reducer.Fold<?, ?, ?> fold
            ? Codec.of(fold.accumulatorCoder())
            : null;
    this.values = Codec.of(type.coder());
    this.state = new RowStateInternals(access, () -> access.key(keys));
    this.timers = new RowTimerInternals(access, time, this);
  }

  @Override
  protected CellRow newRow(StateRow.Id id) {
    return new CellRow(id, overflow);
  }

  @Override
  public void acceptBatch(int port, byte[] bytes, int from, int to) throws Exception {
    records.open(bytes, from, to);
    while (records.next()) {
      countElements(1);
      Instant timestamp = Instant.ofEpochMilli(records.timestamp());
      for (int i = 0; i < records.windows().size(); i++) {
        if (type.expiryOf(records.maxTimestampOf(i)) < watermark) {
          countDropped(lifted ? records.value().readVarLong() : 1);
        } else {
          if (records.maxTimestampOf(i) < watermark) {
            countLate(lifted ? records.value().readVarLong() : 1);
          }
          // Decoded for each window anew, since merging may change a partial result.
          InputT value = readValue();
          List<BoundedWindow> window = List.of(records.windows().get(i));
          Metadata metadata = records.isDrained() ? Metadata.DRAINED : Metadata.NONE;
          pendingFor(records).add(new Element<>(value, timestamp, window, metadata));
        }
      }
    }
    pendingBytes += to - from;
    if (pendingBytes > MAX_PENDING_BYTES) {
      processPending();
    }
  }

  @SuppressWarnings("unchecked") // A combine's ReduceFn takes partial results among its inputs.
  private InputT readValue() {
    ByteSource value = records.value();
    if (accumulators == null || !(lifted || records.holdsPartialResults())) {
      return values.read(value);
    }
    value.readVarLong();
    return (InputT) new ReduceFns.Partial(accumulators.read(value));
  }

  private List<WindowedValue<InputT>> pendingFor(KeyedRecords record) {
    byte[] key = Arrays.copyOfRange(record.array(), record.keyFrom(), record.keyTo());
    return pending
        .computeIfAbsent(
            ByteBuffer.wrap(key), unused -> new Pending<>(key, record.hash(), new ArrayList<>()))
        .elements();
  }

  @Override
  protected void processPending() throws Exception {
    super.processPending();
    for (Pending<InputT> batch : pending.values()) {
      ReduceFnRunner<K, InputT, OutputT, BoundedWindow> runner =
          runnerFor(batch.key(), batch.hash());
      try {
        runner.processElements(batch.elements());
      } catch (RuntimeException e) {
        throw Whereabouts.fail(
            context,
            e,
            () ->
                Whereabouts.of(
                    batch.key(), batch.elements().get(0).getWindows().iterator().next()));
      }
      runner.persist();
      access.done();
      shrinkIfNeeded();
    }
    pending.clear();
    pendingBytes = 0;
  }

  @Override
  protected void wake(CellRow woken, TimeKind kind) throws Exception {
    try {
      fireTimer(woken, kind);
    } catch (RuntimeException e) {
      throw Whereabouts.fail(context, e, () -> Whereabouts.of(woken.key(), woken.window()));
    }
  }

  private void fireTimer(CellRow woken, TimeKind kind) throws Exception {
    BoundedWindow window = requireNonNull(woken.window());
    ReduceFnRunner<K, InputT, OutputT, BoundedWindow> runner = runnerFor(woken.key(), woken.hash());
    CellRow row = access.row(window);
    TimeDomain domain = domainOf(kind);
    RowTimer timer = requireNonNull(row.firstTimer(domain));
    row.removeTimer(timer.name());
    boolean expired = type.expiryOf(window.maxTimestamp().getMillis()) < watermark;
    if (expired && domain == TimeDomain.EVENT_TIME) {
      // The window expires in this call, so its trigger's other timers are no longer needed.
      row.removeAllTimers();
    }
    Instant at = Instant.ofEpochMilli(timer.time());
    StateNamespace namespace = StateNamespaces.window(type.windowCoder(), window);
    runner.onTimers(
        List.of(
            TimerInternals.TimerData.of(
                timer.name().id(),
                timer.name().family(),
                namespace,
                at,
                at,
                domain,
                drainCause())));
    runner.persist();
    access.done();
  }

  private static TimeDomain domainOf(TimeKind kind) {
    return switch (kind) {
      case EVENT_TIME, HOLD -> TimeDomain.EVENT_TIME;
      case PROCESSING_TIME -> TimeDomain.PROCESSING_TIME;
      case SYNCHRONIZED_TIME -> TimeDomain.SYNCHRONIZED_PROCESSING_TIME;
    };
  }

  private ReduceFnRunner<K, InputT, OutputT, BoundedWindow> runnerFor(byte[] key, int hash) {
    access.select(key, key.length, hash);
    // No options: their experiments change the layout of state, and asking for them is slow.
    return new ReduceFnRunner<>(
        access.key(keys),
        windowing,
        trigger,
        state,
        timers,
        pane -> output.accept(Element.from(pane)),
        null,
        reduceFn,
        null);
  }
}

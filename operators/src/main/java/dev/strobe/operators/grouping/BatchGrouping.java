package dev.strobe.operators.grouping;

import static dev.strobe.execution.operator.Time.END_OF_TIME;
import static dev.strobe.execution.operator.Time.NEVER;
import static dev.strobe.execution.operator.Time.START_OF_TIME;
import static java.util.Objects.requireNonNull;

import dev.strobe.execution.operator.BatchReceiver;
import dev.strobe.execution.operator.Operator;
import dev.strobe.execution.operator.OperatorContext;
import dev.strobe.execution.operator.OperatorFactory;
import dev.strobe.execution.operator.Receiver;
import dev.strobe.operators.element.ByteSink;
import dev.strobe.operators.element.ByteSource;
import dev.strobe.operators.element.Codec;
import dev.strobe.operators.element.Element;
import dev.strobe.operators.element.KeyedRecords;
import dev.strobe.operators.job.UserCodeOperator;
import dev.strobe.operators.state.Overflow;
import dev.strobe.operators.state.RowIds;
import dev.strobe.operators.state.RowTable;
import dev.strobe.operators.state.Scan;
import dev.strobe.operators.state.StateRow;
import dev.strobe.operators.state.Table;
import dev.strobe.operators.state.UniqueIds;
import dev.strobe.state.ByteStore;
import java.util.Arrays;
import java.util.List;
import org.apache.beam.sdk.transforms.windowing.BoundedWindow;
import org.apache.beam.sdk.transforms.windowing.PaneInfo;
import org.apache.beam.sdk.values.CausedByDrain;
import org.apache.beam.sdk.values.KV;

/**
 * Groups or combines bounded input in windows that do not merge, with one pane for each.
 *
 * <p>It is a hash table that never reads the store while input comes. When memory runs short, each
 * group's part so far is written as an entry of its own. The store sorts them, and one scan at the
 * end joins the parts.
 *
 * <pre>row id (see {@link RowIds}), unique id (see {@link UniqueIds}): a {@link Pane}</pre>
 */
public final class BatchGrouping<K, C, OutputT> extends UserCodeOperator implements BatchReceiver {
  public record Factory<K, OutputT>(GroupingSpec<K, OutputT> spec, SimpleTrigger trigger)
      implements OperatorFactory {
    @Override
    public Operator create(OperatorContext context) {
      return new BatchGrouping<>(this, context);
    }
  }

  private static final int ROW_BYTES = 200;

  private final ByteStore store;
  private final Overflow overflow;
  private final PaneRules<C, OutputT> rules;
  private final RowIds rowIds;
  private final UniqueIds partIds;
  private final KeyedRecords records;
  private final Codec<K> keys;
  private final Receiver<Element<KV<K, OutputT>>> output;
  private final RowTable<PaneRow<C>> table = new RowTable<>();
  private boolean spilled;
  private boolean emitted;

  @SuppressWarnings("unchecked") // C stands for whatever the reduction's contents are.
  private BatchGrouping(Factory<K, OutputT> factory, OperatorContext context) {
    super(context, factory.spec().transform());
    GroupingSpec<K, OutputT> spec = factory.spec();
    this.store = context.store();
    this.overflow = new Overflow(store, context.epochs());
    this.rules =
        new PaneRules<>(
            spec,
            factory.trigger(),
            (Reduction<C, OutputT>) Reduction.of(spec.reducer(), overflow, options));
    this.rowIds = spec.rowIds();
    this.partIds = new UniqueIds(context.epochs());
    this.records = new KeyedRecords(spec.records());
    this.keys = Codec.of(spec.keyCoder());
    this.output = context.output(0);
    this.spilled = !store.isKnownEmpty();
  }

  @Override
  public void acceptBatch(int port, byte[] bytes, int from, int to) {
    records.open(bytes, from, to);
    while (records.next()) {
      List<BoundedWindow> windows = records.windows();
      for (int i = 0; i < windows.size(); i++) {
        Pane<C> pane = paneFor(windows.get(i));
        long bytesBefore = pane.heapBytes();
        pane.add(records, rules.reduction);
        rules.stamp(pane, records.timestamp(), Long.MIN_VALUE);
        context.memory().add(pane.heapBytes() - bytesBefore);
      }
      if (context.memory().isOverdrawn()) {
        spill();
      }
    }
  }

  private Pane<C> paneFor(BoundedWindow window) {
    byte[] bytes = records.array();
    PaneRow<C> row = table.find(bytes, records.keyFrom(), records.keyTo(), records.hash(), window);
    if (row == null) {
      byte[] key = Arrays.copyOfRange(bytes, records.keyFrom(), records.keyTo());
      row = new PaneRow<>(new StateRow.Id(key, records.hash(), window), rules);
      row.panes.add(new Pane<>(window));
      table.add(row);
      context.memory().add(ROW_BYTES + key.length + row.panes.get(0).heapBytes());
    }
    return row.panes.get(0);
  }

  private void spill() {
    ByteSink key = new ByteSink();
    ByteSink value = new ByteSink();
    for (PaneRow<C> row : takeRows()) {
      rowIds.write(row, Table.RECORDS.startKey(key));
      partIds.appendTo(key, row.keyGroup());
      row.panes.get(0).write(value.reset(), rules.reduction);
      store.put(row.keyGroup(), key.toByteArray(), value.toByteArray());
      spilled = true;
    }
  }

  private List<PaneRow<C>> takeRows() {
    List<PaneRow<C>> all = table.toList();
    table.clear();
    context.memory().releaseAll();
    return all;
  }

  @Override
  public boolean work() {
    if (!hasBacklog()) {
      return false;
    }
    emitted = true;
    if (spilled) {
      spill();
      emitStored();
    } else {
      List<PaneRow<C>> all = takeRows();
      while (!all.isEmpty()) {
        PaneRow<C> row = all.remove(all.size() - 1);
        emit(row.key(), row.panes.get(0));
      }
    }
    return true;
  }

  private void emitStored() {
    StateRow.Id group = null;
    Pane<C> whole = null;
    for (Scan scan = Scan.of(store, Table.RECORDS.prefix()); scan.hasNext(); ) {
      ByteStore.Entry entry = scan.next();
      StateRow.Id id = rowIds.read(new ByteSource(entry.key(), 1, entry.key().length));
      ByteSource value = new ByteSource(entry.value());
      Pane<C> part =
          Pane.read(requireNonNull(id.window()), value, rules.reduction, entry.keyGroup());
      if (group != null && whole != null) {
        if (Arrays.equals(group.key(), id.key()) && whole.window.equals(part.window)) {
          whole.absorb(part, rules.reduction);
          whole.timestamp = rules.combine(whole.timestamp, part.timestamp);
          continue;
        }
        emit(group.key(), whole);
      }
      group = id;
      whole = part;
    }
    if (group != null && whole != null) {
      emit(group.key(), whole);
    }
  }

  private void emit(byte[] key, Pane<C> pane) {
    PaneInfo info = PaneInfo.ON_TIME_AND_ONLY_FIRING;
    output.accept(rules.fire(keys.fromBytes(key), pane, info, CausedByDrain.NORMAL));
  }

  @Override
  public boolean hasBacklog() {
    return !emitted && context.time().inputWatermark() >= END_OF_TIME;
  }

  @Override
  public long eventTimeHold() {
    return emitted ? NEVER : START_OF_TIME;
  }

  @Override
  protected List<byte[]> saveState() {
    if (emitted) {
      overflow.clearStore();
    } else if (context.epochs().isDurable()) {
      spill();
    }
    return List.of();
  }
}

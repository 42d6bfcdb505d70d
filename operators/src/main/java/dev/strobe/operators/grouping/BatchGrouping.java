package dev.strobe.operators.grouping;

import static dev.strobe.execution.operator.Timestamps.END_OF_TIME;
import static dev.strobe.execution.operator.Timestamps.NEVER;
import static dev.strobe.execution.operator.Timestamps.START_OF_TIME;

import dev.strobe.execution.operator.BatchReceiver;
import dev.strobe.execution.operator.Cancellation;
import dev.strobe.execution.operator.Operator;
import dev.strobe.execution.operator.OperatorContext;
import dev.strobe.execution.operator.OperatorFactory;
import dev.strobe.execution.operator.Receiver;
import dev.strobe.operators.element.ByteSink;
import dev.strobe.operators.element.Codec;
import dev.strobe.operators.element.Element;
import dev.strobe.operators.element.KeyHasher;
import dev.strobe.operators.element.KeyedRecords;
import dev.strobe.operators.element.Whereabouts;
import dev.strobe.operators.shared.UserCodeOperator;
import dev.strobe.operators.state.KeySpace;
import dev.strobe.operators.state.Overflow;
import dev.strobe.operators.state.RangeScan;
import dev.strobe.operators.state.UniqueIds;
import dev.strobe.state.ByteStore;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.beam.sdk.transforms.windowing.BoundedWindow;
import org.apache.beam.sdk.transforms.windowing.PaneInfo;
import org.apache.beam.sdk.values.CausedByDrain;
import org.apache.beam.sdk.values.KV;

/**
 * Groups or combines bounded input in windows that do not merge, with one pane for each.
 *
 * <p>Records are sorted by a hash of their key and window, so that only the group being emitted
 * exists as objects. They reach the store only if a commit comes before the input is complete.
 *
 * <pre>unique id (see {@link UniqueIds}): a record (see {@link KeyedRecords})</pre>
 */
public final class BatchGrouping<K, C, OutputT> extends UserCodeOperator implements BatchReceiver {
  public record Factory<K, OutputT>(GroupingSpec<K, OutputT> spec, SimpleTrigger trigger)
      implements OperatorFactory {
    @Override
    public String describe() {
      return "groups encoded records by sorting, on disk if need be"
          + spec.reducer().describeSides();
    }

    @Override
    public Operator create(OperatorContext context) {
      return new BatchGrouping<>(this, context);
    }
  }

  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  private record Group<C>(byte[] key, int hash, Pane<C> pane) {}

  private final ByteStore store;
  private final Overflow overflow;
  private final PaneRules<C, OutputT> rules;
  private final UniqueIds ids;
  private final KeyedRecords records;
  private final Codec<K> keys;
  private final Receiver<Element<KV<K, OutputT>>> output;
  private final RecordSorter sorter;
  private final Cancellation cancellation = Cancellation.ofThisThread();
  private final ByteSink record = new ByteSink();

  /** The groups with the current hash. There are several only if their hashes collide. */
  private final List<Group<C>> open = new ArrayList<>();

  private int openHash;
  private boolean emitted;

  private BatchGrouping(Factory<K, OutputT> factory, OperatorContext context) {
    super(context, factory.spec().transform());
    GroupingSpec<K, OutputT> spec = factory.spec();
    this.store = context.store();
    this.overflow = new Overflow(store, context.epochs());
    this.rules = new PaneRules<>(spec, factory.trigger(), overflow, options);
    this.ids = new UniqueIds(context.epochs());
    this.records = new KeyedRecords(spec.records());
    this.keys = Codec.of(spec.keyCoder());
    this.output = context.output(0);
    this.sorter = new RecordSorter(context.memory(), context::newSpillFile);
  }

  @Override
  public void acceptBatch(int port, byte[] bytes, int from, int to) {
    records.open(bytes, from, to);
    while (records.next()) {
      countElements(1);
      for (int i = 0; i < records.windows().size(); i++) {
        records.copyInWindow(i, record.reset());
        int hash = records.hash() + 0x9E3779B9 * records.windows().get(i).hashCode();
        sorter.add(hash, record.array(), 0, record.size());
      }
    }
  }

  @Override
  public boolean work() throws IOException {
    if (!hasBacklog()) {
      return false;
    }
    emitted = true;
    for (RangeScan scan = KeySpace.RECORDS.scan(store); scan.hasNext(); ) {
      byte[] committed = scan.next().value();
      acceptBatch(0, committed, 0, committed.length);
    }
    sorter.drainTo(this::addToGroup);
    emitOpenGroups();
    return true;
  }

  private void addToGroup(int hash, byte[] bytes, int from, int to) {
    cancellation.throwIfCancelled();
    if (hash != openHash) {
      emitOpenGroups();
      openHash = hash;
    }
    records.open(bytes, from, to);
    while (records.next()) {
      Pane<C> pane = paneOfRecord();
      try {
        pane.add(records, rules.reduction);
      } catch (RuntimeException e) {
        throw Whereabouts.fail(context, e, () -> Whereabouts.of(records));
      }
      rules.addTimestamp(pane, records.timestamp(), Long.MIN_VALUE);
    }
  }

  private Pane<C> paneOfRecord() {
    BoundedWindow window = records.windows().get(0);
    byte[] bytes = records.array();
    for (int i = 0; i < open.size(); i++) {
      byte[] key = open.get(i).key();
      if (Arrays.equals(key, 0, key.length, bytes, records.keyFrom(), records.keyTo())
          && open.get(i).pane().window.equals(window)) {
        return open.get(i).pane();
      }
    }
    Pane<C> pane = new Pane<>(window);
    open.add(
        new Group<>(
            Arrays.copyOfRange(bytes, records.keyFrom(), records.keyTo()), records.hash(), pane));
    return pane;
  }

  private void emitOpenGroups() {
    for (int i = 0; i < open.size(); i++) {
      Group<C> group = open.get(i);
      try {
        K key = keys.fromBytes(group.key());
        PaneInfo info = PaneInfo.ON_TIME_AND_ONLY_FIRING;
        output.accept(rules.fire(key, group.pane(), info, CausedByDrain.NORMAL));
      } catch (RuntimeException e) {
        throw Whereabouts.fail(context, e, () -> Whereabouts.of(group.key(), group.pane().window));
      }
    }
    open.clear();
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
  protected List<byte[]> saveState() throws IOException {
    if (emitted) {
      overflow.clearStore();
    } else if (context.epochs().isDurable()) {
      sorter.drainTo(this::store);
    }
    return List.of();
  }

  private void store(int hash, byte[] bytes, int from, int to) {
    records.open(bytes, from, to);
    while (records.next()) {
      int keyGroup = KeyHasher.keyGroupOf(records.hash());
      ByteSink key = KeySpace.RECORDS.newKey();
      ids.appendTo(key, keyGroup);
      store.put(keyGroup, key.toByteArray(), Arrays.copyOfRange(bytes, from, to));
    }
  }

  @Override
  public void close() throws IOException {
    sorter.close();
  }
}

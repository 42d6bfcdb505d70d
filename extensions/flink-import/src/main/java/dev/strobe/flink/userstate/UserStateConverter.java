package dev.strobe.flink.userstate;

import dev.strobe.flink.beam.Namespaces;
import dev.strobe.flink.beam.SavedElements;
import dev.strobe.flink.beam.SavedKeys;
import dev.strobe.flink.beam.SavedLists;
import dev.strobe.flink.beam.SavedTimer;
import dev.strobe.flink.beam.SavedTimers;
import dev.strobe.flink.beam.SavedValues;
import dev.strobe.flink.format.KeyedEntry;
import dev.strobe.flink.format.SavepointException;
import dev.strobe.flink.plan.KeyedConverter;
import dev.strobe.flink.plan.Target;
import dev.strobe.operators.cells.CellRow;
import dev.strobe.operators.element.Element;
import dev.strobe.operators.element.ElementType;
import dev.strobe.operators.element.KeyHasher;
import dev.strobe.operators.layout.Layout;
import dev.strobe.operators.pardo.TimeSorter;
import dev.strobe.operators.pardo.WindowExpiry;
import dev.strobe.operators.state.Overflow;
import dev.strobe.operators.state.RowIds;
import dev.strobe.operators.state.RowWriter;
import dev.strobe.operators.state.StateRow;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.coders.KvCoder;
import org.apache.beam.sdk.state.TimeDomain;
import org.apache.beam.sdk.transforms.windowing.BoundedWindow;
import org.apache.beam.sdk.transforms.windowing.GlobalWindow;
import org.apache.beam.sdk.values.KV;
import org.jspecify.annotations.Nullable;

/** Makes a row of what a DoFn has saved for each key and window. */
final class UserStateConverter<K, V> implements KeyedConverter {
  /**
   * What the converters of one step share.
   *
   * @param states by their ids
   * @param unsorted reads what waits for {@code @RequiresTimeSortedInput}
   */
  record Spec<K, V>(
      ElementType<KV<K, V>> input,
      Layout.Expiry expiry,
      SavedValues<K> keys,
      Map<String, StateReader> states,
      @Nullable SavedElements<KV<K, V>> unsorted,
      TimerRules timers,
      boolean retiresShards) {}

  private final Spec<K, V> spec;
  private final SavedKeys<K> keys;
  private final KeyHasher hasher;
  private final Namespaces namespaces;
  private final WindowExpiry expiry;
  private final TimeSorter<KV<K, V>> sorter;
  private final Overflow overflow;
  private final RowWriter rows;

  UserStateConverter(Spec<K, V> spec, Target target) {
    ElementType<KV<K, V>> input = spec.input();
    Coder<K> keyCoder = ((KvCoder<K, V>) input.coder()).getKeyCoder();
    this.spec = spec;
    this.keys = new SavedKeys<>(spec.keys());
    this.hasher = new KeyHasher(keyCoder);
    this.namespaces = new Namespaces(input.windowing().getWindowFn());
    this.expiry =
        new WindowExpiry(spec.expiry(), input.windowing().getAllowedLateness().getMillis());
    this.sorter = new TimeSorter<>(input);
    this.overflow = new Overflow(target.store(), target.ids());
    this.rows = new RowWriter(target.store(), new RowIds(keyCoder, input.windowCoder()));
  }

  @Override
  public void convert(byte[] savedKey, Iterator<KeyedEntry> entries) {
    byte[] key = keys.convert(savedKey);
    int hash = hasher.hash(key, 0, key.length);
    Map<String, List<SavedTimer>> timers = new HashMap<>();
    String namespace = "";
    CellRow row = null;
    while (entries.hasNext()) {
      KeyedEntry entry = entries.next();
      if (SavedTimers.isTimer(entry)) {
        SavedTimer timer = SavedTimers.read(entry);
        timers.computeIfAbsent(timer.namespace(), unused -> new ArrayList<>()).add(timer);
        continue;
      }
      if (row == null || !entry.namespace().equals(namespace)) {
        if (row != null) {
          write(row, timers.remove(namespace));
        }
        namespace = entry.namespace();
        row = newRow(key, hash, namespace);
      }
      add(row, entry);
    }
    if (row != null) {
      write(row, timers.remove(namespace));
    }
    timers.forEach(
        (window, ofWindow) -> {
          CellRow stateless = newRow(key, hash, window);
          if (!haveOutlived(windowOf(stateless), ofWindow)) {
            write(stateless, ofWindow);
          }
        });
  }

  @Override
  public void finish() {}

  private CellRow newRow(byte[] key, int hash, String namespace) {
    return new CellRow(new StateRow.Id(key, hash, namespaces.window(namespace)), overflow);
  }

  private static BoundedWindow windowOf(CellRow row) {
    return Objects.requireNonNull(row.window());
  }

  private void add(CellRow row, KeyedEntry entry) {
    StateReader reader = spec.states().get(entry.state().name());
    if (reader != null) {
      reader.addTo(row, entry);
      return;
    }
    SavedElements<KV<K, V>> unsorted = spec.unsorted();
    if (unsorted == null) {
      throw new SavepointException(
          "\"%1$s\" has elements that wait to be sorted. Give it @RequiresTimeSortedInput again, or add --dropState=%1$s:%2$s"
              .formatted(spec.timers().transform(), entry.state().name()),
          null);
    }
    long windowExpiry = expiry.of(windowOf(row));
    SavedLists.forEach(
        StateReaders.valueOf(entry),
        in -> {
          Element<KV<K, V>> element = unsorted.decodeNext(in);
          sorter.add(row, element, windowExpiry);
        });
  }

  /**
   * Whether the window has expired. Flink then keeps its processing-time timers, but ignores them.
   * Only the global window can live without a cleanup timer.
   */
  private static boolean haveOutlived(BoundedWindow window, List<SavedTimer> timers) {
    return !(window instanceof GlobalWindow)
        && timers.stream().noneMatch(timer -> timer.domain() == TimeDomain.EVENT_TIME);
  }

  private void write(CellRow row, @Nullable List<SavedTimer> timers) {
    BoundedWindow window = windowOf(row);
    TimerRules rules = spec.timers();
    for (SavedTimer timer : timers == null ? List.<SavedTimer>of() : timers) {
      String problem = rules.problemWith(timer, window).orElse(null);
      if (problem != null) {
        throw new SavepointException("\"%s\": %s".formatted(rules.transform(), problem), null);
      } else if (rules.moves(timer)) {
        row.setTimer(TimerRules.nameOf(timer), timer.time(), timer.outputTime());
      }
    }
    if (spec.retiresShards()) {
      RetiredShards.flushAtStart(row);
    }
    expiry.arrange(row, window);
    rows.write(row);
  }
}

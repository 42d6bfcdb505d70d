package dev.strobe.validation.model;

import static java.util.stream.Collectors.toMap;

import dev.strobe.validation.support.Recording;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.apache.beam.sdk.coders.ListCoder;
import org.apache.beam.sdk.coders.VarIntCoder;
import org.apache.beam.sdk.state.BagState;
import org.apache.beam.sdk.state.CombiningState;
import org.apache.beam.sdk.state.MapState;
import org.apache.beam.sdk.state.MultimapState;
import org.apache.beam.sdk.state.OrderedListState;
import org.apache.beam.sdk.state.SetState;
import org.apache.beam.sdk.state.StateSpec;
import org.apache.beam.sdk.state.StateSpecs;
import org.apache.beam.sdk.state.ValueState;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.Sum;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.TimestampedValue;
import org.joda.time.Instant;

/** Keeps the same numbers in every kind of state, and reports what each kind holds. */
final class EveryKindOfStateFn extends DoFn<KV<Integer, List<EveryKindOfStateFn.Edit>>, Void> {
  enum Action {
    ADD,
    /** Applies to the kinds that can remove single entries. */
    REMOVE,
    CLEAR,
    REPORT
  }

  /** An action on the numbers in {@code [from, to)}. */
  record Edit(Action action, int from, int to) implements Serializable {
    IntStream numbers() {
      return IntStream.range(from, to);
    }
  }

  /** Kinds that promise no order are sorted. */
  record Contents(
      List<Integer> value,
      List<Integer> bag,
      int sum,
      List<Integer> set,
      Map<Integer, Integer> map,
      Map<Integer, List<Integer>> multimap,
      List<Integer> orderedList) {}

  final Recording<KV<Integer, Contents>> reports = new Recording<>();

  @StateId("value")
  private final StateSpec<ValueState<List<Integer>>> valueSpec =
      StateSpecs.value(ListCoder.of(VarIntCoder.of()));

  @StateId("bag")
  private final StateSpec<BagState<Integer>> bagSpec = StateSpecs.bag();

  @StateId("sum")
  private final StateSpec<CombiningState<Integer, int[], Integer>> sumSpec =
      StateSpecs.combiningFromInputInternal(VarIntCoder.of(), Sum.ofIntegers());

  @StateId("set")
  private final StateSpec<SetState<Integer>> setSpec = StateSpecs.set();

  @StateId("map")
  private final StateSpec<MapState<Integer, Integer>> mapSpec = StateSpecs.map();

  @StateId("multimap")
  private final StateSpec<MultimapState<Integer, Integer>> multimapSpec = StateSpecs.multimap();

  @StateId("orderedList")
  private final StateSpec<OrderedListState<Integer>> orderedListSpec =
      StateSpecs.orderedList(VarIntCoder.of());

  @ProcessElement
  public void process(
      @Element KV<Integer, List<Edit>> edits,
      @StateId("value") ValueState<List<Integer>> value,
      @StateId("bag") BagState<Integer> bag,
      @StateId("sum") CombiningState<Integer, int[], Integer> sum,
      @StateId("set") SetState<Integer> set,
      @StateId("map") MapState<Integer, Integer> map,
      @StateId("multimap") MultimapState<Integer, Integer> multimap,
      @StateId("orderedList") OrderedListState<Integer> orderedList) {
    Cells cells = new Cells(value, bag, sum, set, map, multimap, orderedList);
    for (Edit edit : edits.getValue()) {
      switch (edit.action()) {
        case ADD -> cells.add(edit);
        case REMOVE -> cells.remove(edit);
        case CLEAR -> cells.clear();
        case REPORT -> reports.add(KV.of(edits.getKey(), cells.read()));
      }
    }
  }

  private record Cells(
      ValueState<List<Integer>> value,
      BagState<Integer> bag,
      CombiningState<Integer, int[], Integer> sum,
      SetState<Integer> set,
      MapState<Integer, Integer> map,
      MultimapState<Integer, Integer> multimap,
      OrderedListState<Integer> orderedList) {

    void add(Edit edit) {
      value.write(Stream.concat(readValue().stream(), edit.numbers().boxed()).toList());
      // Downward, so that the ordered list has to sort.
      for (int number = edit.to() - 1; number >= edit.from(); number--) {
        bag.add(number);
        sum.add(number);
        set.add(number);
        map.put(number, -number);
        multimap.put(number, number);
        multimap.put(number, number);
        orderedList.add(TimestampedValue.of(number, Instant.ofEpochMilli(number)));
      }
    }

    void remove(Edit edit) {
      edit.numbers().forEach(set::remove);
      edit.numbers().forEach(map::remove);
      edit.numbers().forEach(multimap::remove);
      orderedList.clearRange(Instant.ofEpochMilli(edit.from()), Instant.ofEpochMilli(edit.to()));
    }

    void clear() {
      Stream.of(value, bag, sum, set, map, multimap, orderedList).forEach(cell -> cell.clear());
    }

    Contents read() {
      return new Contents(
          readValue(),
          stream(bag.read()).sorted().toList(),
          sum.read(),
          stream(set.read()).sorted().toList(),
          stream(map.entries().read()).collect(toMap(Map.Entry::getKey, Map.Entry::getValue)),
          stream(multimap.keys().read())
              .collect(toMap(key -> key, key -> stream(multimap.get(key).read()).toList())),
          stream(orderedList.read()).map(TimestampedValue::getValue).toList());
    }

    private List<Integer> readValue() {
      return Objects.requireNonNullElse(value.read(), List.of());
    }

    private static <T> Stream<T> stream(Iterable<T> items) {
      return StreamSupport.stream(items.spliterator(), false);
    }
  }
}

package dev.strobe.flink.userstate;

import dev.strobe.flink.beam.SavedCoders;
import dev.strobe.flink.beam.SavedLists;
import dev.strobe.flink.beam.SavedValues;
import dev.strobe.flink.format.KeyedEntry;
import dev.strobe.flink.format.SavepointException;
import dev.strobe.flink.format.SerializerInfo;
import dev.strobe.flink.format.StateInfo;
import dev.strobe.operators.cells.RawCells;
import dev.strobe.operators.layout.StateField.Form;
import dev.strobe.operators.layout.StateItem;
import java.io.IOException;
import java.util.Arrays;
import java.util.Objects;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.state.StateSpec;
import org.apache.beam.sdk.transforms.Combine;
import org.apache.beam.sdk.util.CoderUtils;
import org.apache.beam.sdk.values.TimestampedValue.TimestampedValueCoder;

/** Makes the reader for a saved state, given the new DoFn's declaration of the same kind. */
final class StateReaders implements StateSpec.Cases<StateReader> {
  private final StateInfo saved;
  private final String id;
  private final String transform;
  private final SavedCoders coders;

  StateReaders(StateInfo saved, String transform, SavedCoders coders) {
    this.saved = saved;
    this.id = saved.name();
    this.transform = transform;
    this.coders = coders;
  }

  /** Whether Flink's runner keeps a state of the form like this one. It has no multimaps. */
  static boolean fits(StateInfo saved, Form form) {
    return switch (saved.kind()) {
      case VALUE -> form == Form.VALUE;
      case LIST -> form == Form.BAG || form == Form.ORDERED_LIST;
      case MAP -> form == (isSet(saved) ? Form.SET : Form.MAP);
      case TIMERS -> false;
    };
  }

  static String describe(StateInfo saved) {
    return switch (saved.kind()) {
      case VALUE -> "a value or combining state";
      case LIST -> "a bag or an ordered list";
      case MAP -> isSet(saved) ? "a set" : "a map";
      case TIMERS -> "a queue of timers";
    };
  }

  /** A set is a map to Flink's own booleans. */
  private static boolean isSet(StateInfo saved) {
    return saved.values().snapshotClass().contains("BooleanSerializer");
  }

  @Override
  public StateReader dispatchValue(Coder<?> coder) {
    SavedValues<?> values = coders.values(id, saved.values(), coder);
    return (row, entry) ->
        RawCells.add(row, id, Form.VALUE, StateItem.of(values.convert(valueOf(entry))));
  }

  @Override
  public StateReader dispatchCombining(Combine.CombineFn<?, ?, ?> fn, Coder<?> accumulators) {
    return dispatchValue(accumulators);
  }

  @Override
  public StateReader dispatchBag(Coder<?> coder) {
    SavedValues<?> values = coders.values(id, saved.values(), coder);
    return (row, entry) ->
        SavedLists.split(
            valueOf(entry), values, value -> RawCells.add(row, id, Form.BAG, StateItem.of(value)));
  }

  @Override
  public StateReader dispatchOrderedList(Coder<?> coder) {
    SavedValues<?> values = coders.values(id, saved.values(), TimestampedValueCoder.of(coder));
    return (row, entry) ->
        SavedLists.split(
            valueOf(entry),
            values,
            timed -> RawCells.add(row, id, Form.ORDERED_LIST, byTime(timed)));
  }

  private static StateItem byTime(byte[] timed) {
    int timeAt = timed.length - Long.BYTES;
    return new StateItem(
        Arrays.copyOfRange(timed, timeAt, timed.length), Arrays.copyOf(timed, timeAt));
  }

  @Override
  public StateReader dispatchSet(Coder<?> coder) {
    SavedValues<?> members = coders.distinctValues(id, mapKeys(), coder);
    return (row, entry) ->
        RawCells.add(row, id, Form.SET, StateItem.of(members.convert(entry.mapKey())));
  }

  @Override
  public StateReader dispatchMap(Coder<?> keyCoder, Coder<?> valueCoder) {
    SavedValues<?> keys = coders.distinctValues(id, mapKeys(), keyCoder);
    SavedValues<?> values = coders.values(id, saved.values(), valueCoder);
    return (row, entry) -> {
      byte[] value = entry.value() == null ? nullOf(valueCoder) : values.convert(entry.value());
      RawCells.add(row, id, Form.MAP, new StateItem(keys.convert(entry.mapKey()), value));
    };
  }

  @Override
  public StateReader dispatchMultimap(Coder<?> keys, Coder<?> values) {
    throw new IllegalStateException("No saved state fits a multimap");
  }

  private SerializerInfo mapKeys() {
    return Objects.requireNonNull(saved.mapKeys());
  }

  static byte[] valueOf(KeyedEntry entry) {
    return Objects.requireNonNull(entry.value());
  }

  /** Flink marks a null itself, and never shows it to the coder. */
  @SuppressWarnings({"NullAway", "deprecation"}) // It tries the null, in the nested context.
  private byte[] nullOf(Coder<?> coder) {
    try {
      return CoderUtils.encodeToByteArray(coder, null, Coder.Context.NESTED);
    } catch (IOException | RuntimeException e) {
      throw new SavepointException(
          ("The map \"%s\" of \"%s\" holds a null, which %s cannot encode. On Flink, have the job"
                  + " remove such entries, or drop the map with --dropState.")
              .formatted(id, transform, coder),
          e);
    }
  }
}

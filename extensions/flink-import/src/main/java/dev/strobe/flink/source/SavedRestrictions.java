package dev.strobe.flink.source;

import dev.strobe.flink.beam.SavedCoders;
import dev.strobe.flink.beam.SavedElements;
import dev.strobe.flink.beam.SavedTimers;
import dev.strobe.flink.beam.SavedValues;
import dev.strobe.flink.format.KeyedEntry;
import dev.strobe.flink.format.SavedKeyGroup;
import dev.strobe.flink.format.SavedOperator;
import dev.strobe.flink.format.SavepointException;
import dev.strobe.flink.format.StateInfo;
import dev.strobe.operators.element.Element;
import dev.strobe.operators.element.ElementType;
import dev.strobe.operators.splittable.Residual;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.beam.sdk.coders.InstantCoder;
import org.apache.beam.sdk.coders.KvCoder;
import org.apache.beam.sdk.values.KV;
import org.joda.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * Reads the state of the operator that runs a splittable DoFn on Flink. It has a random key for
 * each restriction that has paused. Threads may share this.
 */
final class SavedRestrictions<InputT> {
  static final String RESTRICTION = "restriction";

  private static final String ELEMENT = "element";
  private static final String ESTIMATOR = "watermarkEstimatorState";
  private static final String HOLDS = "watermark-holds";

  static final Set<String> STATES =
      Set.of(ELEMENT, RESTRICTION, ESTIMATOR, HOLDS, SavedKeyGroup.PENDING_TIMERS);

  private static final SavedValues<Instant> HOLD =
      SavedValues.unchanged("a hold", InstantCoder.of());

  private final SavedOperator operator;
  private @Nullable SavedElements<InputT> elements;
  private @Nullable SavedValues<?> restrictions;
  private @Nullable SavedValues<?> estimators;

  SavedRestrictions(
      SavedOperator operator,
      SavedCoders coders,
      ElementType<InputT> input,
      KvCoder<?, ?> position) {
    this.operator = operator;
    for (StateInfo state : operator.keyedStates()) {
      switch (state.name()) {
        case ELEMENT ->
            elements =
                coders.elements(
                    ELEMENT, state.values(), input.coder(), input.windowing().getWindowFn());
        case RESTRICTION ->
            restrictions = coders.values(RESTRICTION, state.values(), position.getKeyCoder());
        case ESTIMATOR ->
            estimators = coders.values(ESTIMATOR, state.values(), position.getValueCoder());
        default -> {}
      }
    }
  }

  /** The uid of the operator that runs the splittable ParDo with this full name. */
  static String uidOf(String parDo) {
    return parDo + "/ProcessKeyedElements/SplittableParDoViaKeyedWorkItems.ProcessElements";
  }

  /** Reads one key's entries. A restriction or an estimator's state that is null has no entry. */
  Residual<InputT> read(Iterator<KeyedEntry> entries) {
    Element<InputT> element = null;
    Object restriction = null;
    Object estimator = null;
    Instant hold = null;
    long resumeAt = 0;
    while (entries.hasNext()) {
      KeyedEntry entry = entries.next();
      byte[] value = entry.value();
      if (value == null) {
        continue;
      }
      switch (entry.state().name()) {
        case ELEMENT -> element = Objects.requireNonNull(elements).decode(value);
        case RESTRICTION -> restriction = Objects.requireNonNull(restrictions).decode(value);
        case ESTIMATOR -> estimator = Objects.requireNonNull(estimators).decode(value);
        case HOLDS -> hold = HOLD.decode(value);
        default -> resumeAt = SavedTimers.read(entry).time();
      }
    }
    if (element == null) {
      throw new SavepointException(
          "The savepoint has a restriction without its element. Take another savepoint.", null);
    }
    long watermark = Objects.requireNonNullElse(hold, element.getTimestamp()).getMillis();
    KV<Object, Object> position = KV.of(restriction, estimator);
    return new Residual<>(
        element.withValue(KV.of(element.getValue(), position)), watermark, resumeAt, false);
  }

  /** Reads all into the heap, for a DoFn that has one restriction for each part of its input. */
  List<Residual<InputT>> readAll() {
    List<Residual<InputT>> all = new ArrayList<>();
    forEach(all::add);
    return all;
  }

  /** Holds one key group in the heap at a time. */
  void forEach(Consumer<Residual<InputT>> action) {
    for (SavedKeyGroup group : operator.keyGroups()) {
      Map<ByteBuffer, List<KeyedEntry>> byKey = new LinkedHashMap<>();
      group.read(
          state -> STATES.contains(state.name()),
          entry ->
              byKey
                  .computeIfAbsent(ByteBuffer.wrap(entry.key()), unused -> new ArrayList<>())
                  .add(entry));
      byKey.values().forEach(entries -> action.accept(read(entries.iterator())));
    }
  }
}

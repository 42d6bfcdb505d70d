package dev.strobe.flink.waiting;

import dev.strobe.flink.beam.SavedLists;
import dev.strobe.flink.beam.SavedTimer;
import dev.strobe.flink.beam.SavedTimers;
import dev.strobe.flink.format.KeyedEntry;
import dev.strobe.flink.format.SavedKeyGroup;
import dev.strobe.flink.format.StateInfo;
import dev.strobe.flink.plan.KeyedConverter;
import dev.strobe.flink.plan.Move;
import dev.strobe.operators.element.ByteSink;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.apache.beam.vendor.guava.v32_1_2_jre.com.google.common.collect.Iterators;
import org.apache.beam.vendor.guava.v32_1_2_jre.com.google.common.collect.PeekingIterator;

/**
 * Sets those timers again that Flink had fired into a {@link StableBuffer}. Their DoFn has not seen
 * them, so a timer that it has set anew since then replaces the fired one.
 */
record FiredTimers(
    KeyedConverter state, StateInfo timers, List<String> buffers, StableBuffer<?> reader)
    implements KeyedConverter {
  /** The move of a DoFn's state, with the timers in these buffers, of which the oldest is first. */
  static Move.Keyed addedTo(Move.Keyed move, List<String> buffers, StableBuffer<?> reader) {
    Optional<StateInfo> timers =
        move.from().keyedStates().stream()
            .filter(state -> state.name().equals(SavedKeyGroup.PENDING_TIMERS))
            .findAny();
    if (timers.isEmpty()) {
      return move;
    }
    Set<String> states = new HashSet<>(move.states());
    states.addAll(buffers);
    return new Move.Keyed(
        move.from(),
        states,
        move.to(),
        move.converters().andThen(state -> new FiredTimers(state, timers.get(), buffers, reader)));
  }

  @Override
  public void convert(byte[] key, Iterator<KeyedEntry> entries) throws IOException {
    PeekingIterator<KeyedEntry> rest = Iterators.peekingIterator(entries);
    List<KeyedEntry> first = new ArrayList<>();
    Map<Integer, byte[]> lists = new TreeMap<>();
    while (rest.hasNext() && rest.peek().namespace().isEmpty()) {
      KeyedEntry entry = rest.next();
      int rank = buffers.indexOf(entry.state().name());
      if (rank < 0) {
        first.add(entry);
      } else {
        lists.put(rank, Objects.requireNonNull(entry.value()));
      }
    }
    Map<List<String>, SavedTimer> fired = new LinkedHashMap<>();
    for (byte[] list : lists.values()) {
      SavedLists.forEach(
          list, in -> reader.readNext(in, element -> {}, timer -> fired.put(idOf(timer), timer)));
    }
    first.stream()
        .filter(SavedTimers::isTimer)
        .forEach(entry -> fired.remove(idOf(SavedTimers.read(entry))));
    fired.values().forEach(timer -> first.add(entryOf(key, timer)));
    first.sort(Comparator.comparing(entry -> entry.state().name()));
    if (!first.isEmpty() || rest.hasNext()) {
      state.convert(key, Iterators.concat(first.iterator(), rest));
    }
  }

  private static List<String> idOf(SavedTimer timer) {
    return List.of(timer.family(), timer.id(), timer.namespace());
  }

  private KeyedEntry entryOf(byte[] key, SavedTimer timer) {
    ByteSink value = new ByteSink();
    value.writeString(timer.id());
    value.writeString(timer.family());
    value.writeString(timer.namespace());
    value.writeSortableLong(timer.time());
    value.writeSortableLong(timer.outputTime());
    value.writeString(timer.domain().name());
    return new KeyedEntry(timers, key, "", new byte[0], value.toByteArray());
  }

  @Override
  public void finish() throws IOException {
    state.finish();
  }
}

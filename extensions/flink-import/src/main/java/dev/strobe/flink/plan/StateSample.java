package dev.strobe.flink.plan;

import dev.strobe.flink.format.SavedKeyGroup;
import dev.strobe.flink.format.SavedOperator;
import dev.strobe.flink.format.StateInfo;
import java.nio.ByteBuffer;
import java.util.HashSet;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Predicate;

/**
 * Finds out which of an operator's states are not empty, and how large they are. It stops early in
 * large state, so that a refusal comes quickly.
 */
final class StateSample {
  private static final long ENOUGH_BYTES = 64 << 20;
  private static final int MAX_KEYS_PER_GROUP = 100_000;

  private final Set<String> names = new TreeSet<>();
  private long keys;
  private long bytes;
  private boolean isPartial;

  StateSample(SavedOperator operator, Predicate<String> wanted) {
    for (StateInfo state : operator.operatorStates()) {
      if (wanted.test(state.name())) {
        operator.readItems(state.name(), item -> add(state, item.bytes().length));
      }
    }
    if (operator.keyedStates().stream()
            .anyMatch(state -> state.kind() != StateInfo.Kind.TIMERS && wanted.test(state.name()))
        // Operators declare states that they never use, and to see that takes a whole pass.
        && operator.keyGroups().parallelStream().anyMatch(group -> holdsAny(group, wanted))) {
      readKeyGroups(operator, wanted);
    }
  }

  private static boolean holdsAny(SavedKeyGroup group, Predicate<String> wanted) {
    AtomicBoolean found = new AtomicBoolean();
    group.read(state -> wanted.test(state.name()), entry -> found.set(true));
    return found.get();
  }

  private void readKeyGroups(SavedOperator operator, Predicate<String> wanted) {
    long read = 0;
    for (SavedKeyGroup group : operator.keyGroups()) {
      if (read > ENOUGH_BYTES && !names.isEmpty()) {
        isPartial = true;
        return;
      }
      Set<ByteBuffer> seen = new HashSet<>();
      group.read(
          state -> wanted.test(state.name()),
          entry -> {
            byte[] value = entry.value();
            add(
                entry.state(),
                entry.key().length + entry.mapKey().length + (value == null ? 0 : value.length));
            if (seen.size() < MAX_KEYS_PER_GROUP) {
              seen.add(ByteBuffer.wrap(entry.key()));
            }
          });
      isPartial |= seen.size() == MAX_KEYS_PER_GROUP;
      keys += seen.size();
      read += group.bytes();
    }
  }

  private void add(StateInfo state, long size) {
    names.add(state.name());
    bytes += size;
  }

  /** The states that hold something. */
  Set<String> names() {
    return names;
  }

  @Override
  public String toString() {
    return "%s; %s%s%,d bytes"
        .formatted(
            String.join(", ", names),
            isPartial ? "at least " : "",
            keys == 0 ? "" : "%,d %s, ".formatted(keys, keys == 1 ? "key" : "keys"),
            bytes);
  }
}

package dev.strobe.flink.format;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** One subtask's keyed state in the canonical format: a header, and then the key groups. */
final class KeyedStateFile {
  private static final int VERSION = 6;
  private static final int END_OF_KEY_GROUP = 0xffff;
  private static final Set<String> KEYS =
      Set.of(SerializerSnapshot.FLINK_KEY, SerializerSnapshot.CODER, SerializerSnapshot.KRYO);
  private static final Set<String> NAMESPACES =
      Set.of(
          SerializerSnapshot.STRING, SerializerSnapshot.NAMESPACE, SerializerSnapshot.NO_NAMESPACE);

  /**
   * Where a subtask's keyed state is.
   *
   * @param offsets of each key group in the data, or 0 if it is empty
   */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  record Handle(Section data, int firstKeyGroup, long[] offsets, int maxParallelism) {}

  private final Handle handle;
  private final List<Declaration> states = new ArrayList<>();
  private final List<SavedKeyGroup> keyGroups = new ArrayList<>();
  private final boolean compressed;
  private final String keyKind;

  KeyedStateFile(Handle handle, Map<String, StateInfo> known) {
    this.handle = handle;
    long end = handle.data().length();
    for (int i = handle.offsets().length - 1; i >= 0; i--) {
      long start = handle.offsets()[i];
      if (start != 0) {
        keyGroups.add(new KeyGroup(handle.firstKeyGroup() + i, handle.data().slice(start, end)));
        end = start;
      }
    }
    Collections.reverse(keyGroups);
    try (Input in = handle.data().slice(0, end).open()) {
      in.check(in.readInt() == VERSION, "it does not start as keyed state does");
      compressed = in.readBoolean();
      SerializerSnapshot keys = SerializerSnapshot.read(in);
      keyKind = keys.kind();
      if (!KEYS.contains(keyKind)) {
        throw SerializerSnapshot.foreign(in, keys.info().snapshotClass());
      }
      for (int left = in.readShort(); left > 0; left--) {
        states.add(checked(in, Declaration.read(in, known)));
      }
      in.check(in.isAtEnd(), "its header does not end where the first key group starts");
    }
  }

  private static Declaration checked(Input in, Declaration declared) {
    if (declared.state().kind() != StateInfo.Kind.TIMERS) {
      SerializerSnapshot namespaces = declared.namespaces();
      if (namespaces == null) {
        throw in.section().damaged("a keyed state has no namespaces");
      }
      if (!NAMESPACES.contains(namespaces.kind())) {
        throw SerializerSnapshot.foreign(in, namespaces.info().snapshotClass());
      }
    }
    return declared;
  }

  /** Those that hold anything, in order. */
  List<SavedKeyGroup> keyGroups() {
    return keyGroups;
  }

  /** Runs of entries, each after the number of its state. */
  private final class KeyGroup implements SavedKeyGroup {
    private final int number;
    private final Section data;

    KeyGroup(int number, Section data) {
      this.number = number;
      this.data = data;
    }

    @Override
    public long bytes() {
      return data.length();
    }

    @Override
    public void read(Predicate<StateInfo> wanted, Consumer<KeyedEntry> action) {
      Predicate<StateInfo> passed = state -> state.kind() != StateInfo.Kind.TIMERS;
      List<Boolean> isWanted =
          states.stream().map(Declaration::state).map(passed.and(wanted)::test).toList();
      if (!isWanted.contains(true)) {
        return;
      }
      try (Input in = data.open(compressed)) {
        EntryReader entries = new EntryReader(in, number, handle.maxParallelism(), keyKind);
        for (int id = in.readShort(); id != END_OF_KEY_GROUP; id = in.readShort()) {
          in.check(id < states.size(), "an entry belongs to no state");
          if (isWanted.get(id)) {
            entries.readRun(states.get(id), action);
          } else {
            entries.skipRun();
          }
        }
        in.check(in.isAtEnd(), "a key group ends before its data does");
      }
    }
  }
}

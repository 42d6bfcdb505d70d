package dev.strobe.flink.format;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.LongStream;

/** One subtask's operator state: a header, and then the items of each state in the same order. */
final class OperatorStateFile {
  private static final int VERSION = 6;

  /**
   * Where a subtask's operator state is.
   *
   * @param offsets of each item in the data, by state
   */
  record Handle(Section data, int subtask, Map<String, long[]> offsets) {}

  private final Handle handle;
  private final boolean compressed;

  /** The offsets of each state's items, and then the end of its last. */
  private final Map<String, long[]> bounds = new HashMap<>();

  OperatorStateFile(Handle handle, Map<String, StateInfo> known) {
    this.handle = handle;
    long end = handle.data().length();
    long firstItem =
        handle.offsets().values().stream().flatMapToLong(Arrays::stream).min().orElse(end);
    List<String> names = new ArrayList<>();
    try (Input in = handle.data().slice(0, firstItem).open()) {
      in.check(in.readInt() == VERSION, "it does not start as operator state does");
      compressed = in.readBoolean();
      // First the lists, then the broadcast states.
      for (int kind = 0; kind < 2; kind++) {
        for (int left = in.readShort(); left > 0; left--) {
          names.add(Declaration.read(in, known).state().name());
        }
      }
      in.check(
          compressed ? new SnappyFrames(in).read() < 0 : in.isAtEnd(),
          "its header does not end where the first item starts");
    }
    for (int i = names.size() - 1; i >= 0; i--) {
      long[] offsets = handle.offsets().getOrDefault(names.get(i), new long[0]);
      for (int item = 0; item < offsets.length; item++) {
        Section unused =
            handle.data().slice(offsets[item], item + 1 < offsets.length ? offsets[item + 1] : end);
      }
      bounds.put(
          names.get(i), LongStream.concat(Arrays.stream(offsets), LongStream.of(end)).toArray());
      end = offsets.length == 0 ? end : offsets[0];
    }
    if (!bounds.keySet().equals(handle.offsets().keySet())) {
      throw handle.data().damaged("its states are not those that _metadata lists");
    }
  }

  void readItems(String state, Consumer<ListItem> action) {
    long[] offsets = bounds.get(state);
    if (offsets == null || offsets.length == 1) {
      return;
    }
    try (Input in = handle.data().slice(offsets[0], offsets[offsets.length - 1]).open()) {
      for (int i = 1; i < offsets.length; i++) {
        byte[] bytes = in.readBytes(offsets[i] - offsets[i - 1]);
        action.accept(
            new ListItem(
                handle.subtask(), compressed ? SnappyFrames.unpack(handle.data(), bytes) : bytes));
      }
    }
  }
}

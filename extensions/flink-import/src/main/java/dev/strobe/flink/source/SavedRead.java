package dev.strobe.flink.source;

import dev.strobe.flink.beam.SavedValues;
import dev.strobe.flink.format.SavedKeyGroup;
import dev.strobe.flink.format.SavedOperator;
import dev.strobe.flink.plan.Move;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.beam.sdk.coders.ByteArrayCoder;
import org.apache.beam.sdk.coders.SnappyCoder;

/**
 * What Flink has saved of a read. Splits that had ended are not listed.
 *
 * @param states the names of the states that this was read from
 * @param positioned the splits from which reading can go on exactly
 * @param assigned the splits that readers had. A bounded one has no position within itself.
 * @param undecided whether the source had yet to be split
 */
record SavedRead(
    SavedOperator operator,
    Set<String> states,
    List<SavedSplit> positioned,
    List<SavedSplit> assigned,
    boolean undecided) {
  static final String READERS = "SourceReaderState";

  /** The state of the wrapper that older runners use. */
  private static final String WRAPPER = "_default_";

  /** Beam's splittable DoFn leaves this in place of an unbounded split that has ended. */
  private static final String ENDED_SOURCE = "$EmptyUnboundedSource";

  /** Reads the state of a source operator. */
  static SavedRead ofSource(SavedOperator operator) throws IOException {
    List<SavedSplit> assigned = new ArrayList<>();
    for (byte[] item : itemsOf(operator, READERS)) {
      byte[] split = unwrap(item);
      assigned.addAll(SavedSplit.allIn(split, new SerialOutline(split)));
    }
    for (byte[] item : itemsOf(operator, WRAPPER)) {
      assigned.add(SavedSplit.ofPair(item));
    }
    List<SavedSplit> pending = List.of();
    boolean undecided = false;
    if (operator.coordinatorState().isPresent()) {
      byte[] state = unwrap(operator.coordinatorState().get());
      SerialOutline outline = new SerialOutline(state);
      pending = SavedSplit.allIn(state, outline);
      undecided = "UNDECIDED".equals(outline.root().fields.get("assignmentMode"));
    }
    return new SavedRead(
        operator,
        Set.of(READERS, WRAPPER),
        pending,
        assigned,
        undecided && pending.isEmpty() && assigned.isEmpty());
  }

  /** Reads the restrictions of the splittable DoFn in which Beam has wrapped a source. */
  static SavedRead ofWrapper(SavedOperator operator, boolean bounded) throws IOException {
    List<byte[]> values = new ArrayList<>();
    for (SavedKeyGroup group : operator.keyGroups()) {
      group.read(
          state -> state.name().equals(SavedRestrictions.RESTRICTION),
          entry -> values.add(Objects.requireNonNull(entry.value())));
    }
    SavedValues<byte[]> compressed =
        SavedValues.unchanged("a restriction", SnappyCoder.of(ByteArrayCoder.of()));
    List<SavedSplit> splits = new ArrayList<>();
    for (byte[] value : values) {
      byte[] bytes = compressed.decode(value);
      splits.add(bounded ? SavedSplit.ofPair(bytes) : SavedSplit.ofRestriction(bytes));
    }
    splits.removeIf(split -> split.className().endsWith(ENDED_SOURCE));
    return new SavedRead(operator, SavedRestrictions.STATES, splits, List.of(), false);
  }

  /** Whether a move carries a read's position, and not its waiting elements. */
  static boolean isPosition(Move move) {
    return move.states().contains(READERS) || move.states().contains(SavedRestrictions.RESTRICTION);
  }

  List<SavedSplit> splits() {
    return Stream.concat(assigned.stream(), positioned.stream()).toList();
  }

  static List<byte[]> itemsOf(SavedOperator operator, String state) {
    List<byte[]> items = new ArrayList<>();
    if (declares(operator, state)) {
      operator.readItems(state, item -> items.add(item.bytes()));
    }
    return items;
  }

  static boolean declares(SavedOperator operator, String state) {
    return operator.operatorStates().stream().anyMatch(each -> each.name().equals(state));
  }

  /** Flink puts a length or a version, another version, and a length before a serialized object. */
  private static byte[] unwrap(byte[] bytes) throws IOException {
    int start = 3 * Integer.BYTES;
    if (bytes.length < start
        || ByteBuffer.wrap(bytes).getInt(start - Integer.BYTES) != bytes.length - start) {
      throw new IOException("a split has the wrong length");
    }
    return Arrays.copyOfRange(bytes, start, bytes.length);
  }
}

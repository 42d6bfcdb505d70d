package dev.strobe.flink.write;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.strobe.flink.format.KeyedEntry;
import dev.strobe.flink.format.SavepointException;
import dev.strobe.flink.format.StateInfo;
import dev.strobe.state.sort.EntryCursor;
import dev.strobe.state.sort.ExternalSorter;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Iterator;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Objects;
import java.util.Set;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Passes a key group's entries through a sorter, so that they come out as a converter wants them.
 *
 * <pre>sort key = keyLength:i32 key namespace 0:u8 state:u16 mapKey</pre>
 */
final class EntryOrder {
  private static final byte[] NOTHING = {};
  private static final int NULL_VALUE = 1;

  private final Map<String, Integer> ranks = new HashMap<>();
  private final StateInfo[] states;
  private final int partitions;

  EntryOrder(Set<String> stateNames, int partitions) {
    stateNames.stream().sorted().forEachOrdered(name -> ranks.put(name, ranks.size()));
    this.states = new StateInfo[ranks.size()];
    this.partitions = partitions;
  }

  /** Returns about the size that the entry has in a savepoint. */
  int add(KeyedEntry entry, ExternalSorter sorter) {
    if (entry.namespace().indexOf(0) >= 0) {
      throw new SavepointException(
          "The savepoint is damaged: the state \"%s\" has a namespace that is not Beam's."
              .formatted(entry.state().name()),
          null);
    }
    int rank = Objects.requireNonNull(ranks.get(entry.state().name()));
    states[rank] = entry.state();
    byte[] key = entry.key();
    byte[] namespace = entry.namespace().getBytes(UTF_8);
    byte[] sortKey =
        ByteBuffer.allocate(7 + key.length + namespace.length + entry.mapKey().length)
            .putInt(key.length)
            .put(key)
            .put(namespace)
            .put((byte) 0)
            .putChar((char) rank)
            .put(entry.mapKey())
            .array();
    int partition = ((Arrays.hashCode(key) * 0x9E3779B9) >>> 16) % partitions;
    byte[] value = entry.value() == null ? NOTHING : entry.value();
    sorter.add(partition, sortKey, entry.value() == null ? NULL_VALUE : 0, value);
    return sortKey.length + value.length;
  }

  /** Reads a partition, one key at a time. It iterates over the entries of the current key. */
  final class Keys implements Iterator<KeyedEntry> {
    private final EntryCursor cursor;
    private final IntConsumer onEntry;
    private boolean atEntry;
    private byte @Nullable [] key;
    private @Nullable StateInfo lastState;
    private byte[] namespaceBytes = NOTHING;
    private String namespace = "";

    /** The listener gets the size of each entry that is read. */
    Keys(EntryCursor cursor, IntConsumer onEntry) {
      this.cursor = cursor;
      this.onEntry = onEntry;
      this.atEntry = cursor.next();
    }

    /** Skips what is left of the current key, and returns the next, or null at the end. */
    byte @Nullable [] nextKey() {
      while (hasNext()) {
        atEntry = cursor.next();
      }
      key = atEntry ? Arrays.copyOfRange(cursor.key(), Integer.BYTES, keyEnd()) : null;
      lastState = null;
      return key;
    }

    /** The state of the last entry that was read for the current key. */
    @Nullable StateInfo lastState() {
      return lastState;
    }

    @Override
    public boolean hasNext() {
      return atEntry
          && key != null
          && Arrays.equals(cursor.key(), Integer.BYTES, keyEnd(), key, 0, key.length);
    }

    @Override
    public KeyedEntry next() {
      if (key == null || !hasNext()) {
        throw new NoSuchElementException();
      }
      byte[] sortKey = cursor.key();
      int start = Integer.BYTES + key.length;
      int end = start;
      while (sortKey[end] != 0) {
        end++;
      }
      if (!Arrays.equals(sortKey, start, end, namespaceBytes, 0, namespaceBytes.length)) {
        namespaceBytes = Arrays.copyOfRange(sortKey, start, end);
        namespace = new String(namespaceBytes, UTF_8);
      }
      StateInfo state = states[ByteBuffer.wrap(sortKey).getChar(end + 1)];
      byte[] mapKey = Arrays.copyOfRange(sortKey, end + 3, sortKey.length);
      byte[] value = cursor.tag() == NULL_VALUE ? null : cursor.value();
      lastState = state;
      atEntry = cursor.next();
      onEntry.accept(sortKey.length + (value == null ? 0 : value.length));
      return new KeyedEntry(state, key, namespace, mapKey, value);
    }

    private int keyEnd() {
      return Integer.BYTES + ByteBuffer.wrap(cursor.key()).getInt();
    }
  }
}

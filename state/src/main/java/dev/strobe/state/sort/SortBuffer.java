package dev.strobe.state.sort;

import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;

/**
 * Entries packed into one array, so that they cost the garbage collector nothing.
 *
 * <pre>entry = keyLength:i32 valueLength:i32 tag:u16 partition:i32 key value</pre>
 */
final class SortBuffer implements SortedRun {
  static final int HEADER_BYTES = 14;

  /** The partition comes just before the key, so the two sort as one string of bytes. */
  private static final int PARTITION_OFFSET = 10;

  // A slot of the order holds five bytes of a key, how many bytes were left, and the entry's index.
  private static final int DIGIT_BYTES = 5;
  private static final int INDEX_BITS = 21;
  private static final int MAX_ENTRIES = 1 << INDEX_BITS;
  private static final int FEW_ENTRIES = 12;

  /** Slots whose keys agree up to the depth. */
  private record Tie(int from, int to, int depth) {}

  private final int limit;
  private ByteBuffer data = ByteBuffer.allocate(0);
  private int[] offsets = new int[0];
  private long[] order = new long[0];
  private int count;

  SortBuffer(int limit) {
    this.limit = limit;
  }

  static ByteBuffer putHeader(ByteBuffer out, int partition, byte[] key, int tag, byte[] value) {
    return out.putInt(key.length).putInt(value.length).putChar((char) tag).putInt(partition);
  }

  int count() {
    return count;
  }

  int bytes() {
    return data.position();
  }

  boolean hasRoomFor(long entryBytes) {
    long slots = (count + 1L) * (Integer.BYTES + Long.BYTES);
    return count < MAX_ENTRIES && bytes() + slots + entryBytes <= limit;
  }

  void add(int partition, byte[] key, int tag, byte[] value) {
    int needed = HEADER_BYTES + key.length + value.length;
    if (needed > data.remaining()) {
      long capacity = Math.min(limit, 4L * (bytes() + needed));
      data = ByteBuffer.allocate((int) capacity).put(data.flip());
    }
    if (count == offsets.length) {
      offsets = Arrays.copyOf(offsets, count + count / 2 + 64);
    }
    offsets[count++] = bytes();
    putHeader(data, partition, key, tag, value).put(key).put(value);
  }

  void clear() {
    data.clear();
    count = 0;
  }

  /** Sorts five bytes at a time, as primitive longs, which spares most look-ups of keys. */
  void sort() {
    if (order.length < count) {
      order = new long[offsets.length];
    }
    for (int i = 0; i < count; i++) {
      order[i] = i;
    }
    Deque<Tie> ties = new ArrayDeque<>(List.of(new Tie(0, count, 0)));
    while (!ties.isEmpty()) {
      Tie tie = ties.pop();
      for (int i = tie.from(); i < tie.to(); i++) {
        order[i] = digitOf(offsetAt(i), tie.depth()) | (order[i] & (MAX_ENTRIES - 1));
      }
      Arrays.sort(order, tie.from(), tie.to());
      for (int start = tie.from(), end; start < tie.to(); start = end) {
        long digit = order[start] >>> INDEX_BITS;
        end = start + 1;
        while (end < tie.to() && order[end] >>> INDEX_BITS == digit) {
          end++;
        }
        if ((digit & 7) <= DIGIT_BYTES) {
          continue;
        }
        if (end - start > FEW_ENTRIES) {
          ties.push(new Tie(start, end, tie.depth() + DIGIT_BYTES));
        } else {
          sortByInsertion(start, end);
        }
      }
    }
  }

  byte[] array() {
    return data.array();
  }

  /** Where the entry with this rank starts in the {@link #array}. */
  int offsetAt(int rank) {
    return offsets[(int) order[rank] & (MAX_ENTRIES - 1)];
  }

  int sizeOf(int offset) {
    return HEADER_BYTES + data.getInt(offset) + data.getInt(offset + 4);
  }

  int partitionOf(int offset) {
    return data.getInt(offset + PARTITION_OFFSET);
  }

  byte[] keyOf(int offset) {
    return Arrays.copyOfRange(array(), offset + HEADER_BYTES, keyEnd(offset));
  }

  @Override
  public List<Sample> samples() {
    Sampler sampler = new Sampler(this);
    for (int rank = 0; rank < count; rank++) {
      sampler.pass(offsetAt(rank));
    }
    return sampler.samples();
  }

  @Override
  public EntryCursor read(int partition, byte[] from, int bufferBytes) {
    int low = 0;
    for (int high = count; low < high; ) {
      int middle = (low + high) >>> 1;
      int offset = offsetAt(middle);
      int byPartition = Integer.compare(partitionOf(offset), partition);
      if (byPartition < 0
          || (byPartition == 0 && Arrays.compareUnsigned(keyOf(offset), from) < 0)) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return new Cursor(partition, low);
  }

  private int keyEnd(int offset) {
    return offset + HEADER_BYTES + data.getInt(offset);
  }

  private long digitOf(int offset, int depth) {
    int start = offset + PARTITION_OFFSET + depth;
    int left = keyEnd(offset) - start;
    byte[] bytes = array();
    long digit = 0;
    for (int i = 0; i < DIGIT_BYTES; i++) {
      digit = digit << 8 | (i < left ? bytes[start + i] & 0xFF : 0);
    }
    return ((digit << 3 | Math.min(left, DIGIT_BYTES + 1)) << INDEX_BITS) ^ Long.MIN_VALUE;
  }

  private void sortByInsertion(int from, int to) {
    for (int i = from + 1; i < to; i++) {
      for (int j = i; j > from && compare(offsetAt(j - 1), offsetAt(j)) > 0; j--) {
        long slot = order[j];
        order[j] = order[j - 1];
        order[j - 1] = slot;
      }
    }
  }

  private int compare(int a, int b) {
    return Arrays.compareUnsigned(
        array(), a + PARTITION_OFFSET, keyEnd(a), array(), b + PARTITION_OFFSET, keyEnd(b));
  }

  private final class Cursor implements EntryCursor {
    private final int partition;
    private int nextRank;
    private int offset;
    private byte[] key = {};

    Cursor(int partition, int firstRank) {
      this.partition = partition;
      this.nextRank = firstRank;
    }

    @Override
    public boolean next() {
      if (nextRank == count || partitionOf(offsetAt(nextRank)) != partition) {
        return false;
      }
      offset = offsetAt(nextRank++);
      key = keyOf(offset);
      return true;
    }

    @Override
    public byte[] key() {
      return key;
    }

    @Override
    public int tag() {
      return data.getChar(offset + 8);
    }

    @Override
    public byte[] value() {
      return Arrays.copyOfRange(array(), keyEnd(offset), offset + sizeOf(offset));
    }
  }
}

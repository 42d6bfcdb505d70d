package dev.strobe.state.sort;

import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Merges cursors, up to a key that it excludes. */
final class MergedCursor implements EntryCursor {
  // A binary heap. Unlike a PriorityQueue, it can move its top down in one pass.
  private final EntryCursor[] heap;
  private final byte[][] keys;
  private final byte @Nullable [] to;
  private int size;
  private boolean started;

  MergedCursor(List<EntryCursor> cursors, byte @Nullable [] to) {
    this.to = to;
    heap = new EntryCursor[cursors.size()];
    keys = new byte[cursors.size()][];
    for (EntryCursor cursor : cursors) {
      if (cursor.next()) {
        heap[size] = cursor;
        keys[size++] = cursor.key();
      }
    }
    for (int i = size / 2 - 1; i >= 0; i--) {
      siftDown(i, heap[i]);
    }
  }

  @Override
  public boolean next() {
    if (started && size > 0) {
      siftDown(0, heap[0].next() ? heap[0] : heap[--size]);
    }
    started = true;
    return size > 0 && (to == null || Arrays.compareUnsigned(keys[0], to) < 0);
  }

  @Override
  public byte[] key() {
    return keys[0];
  }

  @Override
  public int tag() {
    return heap[0].tag();
  }

  @Override
  public byte[] value() {
    return heap[0].value();
  }

  private void siftDown(int from, EntryCursor cursor) {
    byte[] key = cursor.key();
    int slot = from;
    for (int child = 2 * slot + 1; child < size; child = 2 * slot + 1) {
      if (child + 1 < size && Arrays.compareUnsigned(keys[child + 1], keys[child]) < 0) {
        child++;
      }
      if (Arrays.compareUnsigned(key, keys[child]) <= 0) {
        break;
      }
      heap[slot] = heap[child];
      keys[slot] = keys[child];
      slot = child;
    }
    heap[slot] = cursor;
    keys[slot] = key;
  }
}

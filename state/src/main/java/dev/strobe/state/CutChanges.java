package dev.strobe.state;

import dev.strobe.state.rocksdb.KeyValue;
import dev.strobe.state.rocksdb.KeyValueStore;
import dev.strobe.state.rocksdb.KeyValueWriter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Applies one store's changes to a copy with another range of key groups. Deletes carry no key
 * group, so the key group of the entry that they meet tells whether it came from that store.
 */
final class CutChanges implements KeyValueWriter {
  private static final int PAGE_ENTRIES = 1024;

  private final KeyValueStore contents;
  private final KeyGroupRange range;
  private final KeyGroupRange source;
  private final boolean hasOtherSources;
  private boolean collided;

  CutChanges(
      KeyValueStore contents, KeyGroupRange range, KeyGroupRange source, boolean hasOtherSources) {
    this.contents = contents;
    this.range = range;
    this.source = source;
    this.hasOtherSources = hasOtherSources;
  }

  /** Whether a put has replaced another source's entry, which a later delete would then lose. */
  boolean hasCollided() {
    return collided;
  }

  @Override
  public void put(KeyValue entry) {
    if (!range.contains(entry.keyGroup())) {
      // The key may have had a key group in the range before.
      if (contents.mayContain(entry.key())) {
        delete(entry.key());
      }
      return;
    }
    if (hasOtherSources) {
      int keyGroup = contents.keyGroupOf(entry.key());
      collided |= keyGroup >= 0 && !source.contains(keyGroup);
    }
    contents.put(entry);
  }

  @Override
  public boolean delete(byte[] key) {
    return source.contains(contents.keyGroupOf(key)) && contents.delete(key);
  }

  @Override
  public boolean deleteRange(byte[] from, byte[] to) {
    if (!hasOtherSources) {
      return contents.deleteRange(from, to);
    }
    boolean found = false;
    for (byte[] next = from; ; ) {
      List<byte[]> keys = new ArrayList<>();
      contents.scan(
          next,
          to,
          entry -> {
            if (source.contains(entry.keyGroup())) {
              keys.add(entry.key());
            }
            return keys.size() < PAGE_ENTRIES;
          });
      keys.forEach(contents::delete);
      found |= !keys.isEmpty();
      if (keys.size() < PAGE_ENTRIES) {
        return found;
      }
      byte[] last = keys.get(keys.size() - 1);
      next = Arrays.copyOf(last, last.length + 1);
    }
  }
}

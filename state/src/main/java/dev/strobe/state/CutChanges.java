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
 *
 * <p>Looking up every key would make this slower than the job that it follows. So a filter for each
 * source holds the keys that it has ever given to the copy, and settles nearly all cases.
 */
final class CutChanges implements KeyValueWriter {
  private static final int PAGE_ENTRIES = 1024;

  private final KeyValueStore contents;
  private final KeyGroupRange range;
  private final KeyGroupRange source;
  private final KeyFilter ownKeys;
  private final List<KeyFilter> othersKeys;
  private boolean collided;

  CutChanges(
      KeyValueStore contents,
      KeyGroupRange range,
      KeyGroupRange source,
      KeyFilter ownKeys,
      List<KeyFilter> othersKeys) {
    this.contents = contents;
    this.range = range;
    this.source = source;
    this.ownKeys = ownKeys;
    this.othersKeys = othersKeys;
  }

  /** Whether a put has replaced another source's entry, which a later delete would then lose. */
  boolean hasCollided() {
    return collided;
  }

  @Override
  public void put(KeyValue entry) {
    if (!range.contains(entry.keyGroup())) {
      // The key may have had a key group in the range before.
      delete(entry.key());
      return;
    }
    long hash = KeyFilter.hash(entry.key());
    ownKeys.add(hash);
    if (mayBeAnothers(hash)) {
      int keyGroup = contents.keyGroupOf(entry.key());
      collided |= keyGroup >= 0 && !source.contains(keyGroup);
    }
    contents.put(entry);
  }

  @Override
  public boolean delete(byte[] key) {
    long hash = KeyFilter.hash(key);
    return ownKeys.mayContain(hash)
        && (!mayBeAnothers(hash) || source.contains(contents.keyGroupOf(key)))
        && contents.delete(key);
  }

  @Override
  public boolean deleteRange(byte[] from, byte[] to) {
    if (othersKeys.isEmpty()) {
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

  private boolean mayBeAnothers(long hash) {
    for (KeyFilter keys : othersKeys) {
      if (keys.mayContain(hash)) {
        return true;
      }
    }
    return false;
  }
}

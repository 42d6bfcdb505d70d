package dev.strobe.flink.write;

import dev.strobe.state.ByteStore;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A converter's store. It counts puts and passes them on, and reads as empty. */
final class CountingStore implements ByteStore {
  /** Takes a store's entries. */
  interface Sink {
    void put(int keyGroup, byte[] key, byte[] value);
  }

  private final Sink sink;
  private long bytes;

  CountingStore(Sink sink) {
    this.sink = sink;
  }

  long bytes() {
    return bytes;
  }

  @Override
  public void put(int keyGroup, byte[] key, byte[] value) {
    bytes += (long) key.length + value.length;
    sink.put(keyGroup, key, value);
  }

  @Override
  public byte @Nullable [] get(byte[] key) {
    return null;
  }

  @Override
  public List<Entry> scan(byte[] from, byte[] to, int maxEntries) {
    return List.of();
  }

  @Override
  public boolean isKnownEmpty() {
    return bytes == 0;
  }

  @Override
  public void delete(byte[] key) {
    throw cannotDelete();
  }

  @Override
  public void deleteRange(byte[] from, byte[] to) {
    throw cannotDelete();
  }

  @Override
  public void clear() {
    throw cannotDelete();
  }

  private static UnsupportedOperationException cannotDelete() {
    return new UnsupportedOperationException("An import cannot delete what it has written");
  }
}

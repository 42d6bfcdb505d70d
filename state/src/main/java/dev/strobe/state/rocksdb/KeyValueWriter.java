package dev.strobe.state.rocksdb;

/** Takes the writes that a changelog records. */
public interface KeyValueWriter {
  void put(KeyValue entry);

  /** Returns false if the key was certainly absent. */
  boolean delete(byte[] key);

  /** Returns false if the range was certainly empty. */
  boolean deleteRange(byte[] from, byte[] to);
}

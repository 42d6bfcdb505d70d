package dev.strobe.state.sort;

import java.util.List;

/** Entries in the order of partition and key. Any number of threads may read it at once. */
interface SortedRun {
  /** An entry's key, and how many bytes lie between it and the sample before. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  record Sample(int partition, byte[] key, long bytes) {}

  /** The partition's entries, from the first whose key is at least {@code from}. */
  EntryCursor read(int partition, byte[] from, int bufferBytes);

  /** In order. */
  List<Sample> samples();
}

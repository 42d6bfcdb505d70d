package dev.strobe.state;

/** A Bloom filter of keys, on the heap. Each key sets four bits of one word. */
final class KeyFilter {
  private final long[] words;

  KeyFilter(int bytes) {
    words = new long[Math.max(1, bytes / Long.BYTES)];
  }

  static long hash(byte[] key) {
    long hash = key.length;
    for (byte next : key) {
      hash = (Long.rotateLeft(hash, 23) + next) * 0x9E3779B97F4A7C15L;
    }
    return hash ^ hash >>> 32;
  }

  void add(long hash) {
    words[wordOf(hash)] |= bitsOf(hash);
  }

  boolean mayContain(long hash) {
    return (~words[wordOf(hash)] & bitsOf(hash)) == 0;
  }

  private int wordOf(long hash) {
    return (int) (((hash >>> 32) * words.length) >>> 32);
  }

  /** A shift uses only the lowest six bits of its distance. */
  private static long bitsOf(long hash) {
    int low = (int) hash;
    return 1L << low | 1L << (low >> 6) | 1L << (low >> 12) | 1L << (low >> 18);
  }
}

package dev.strobe.state.sort;

import java.util.ArrayList;
import java.util.List;

/**
 * Picks some entries of a sorted buffer. They let a reader seek, and divide the work of merging.
 */
final class Sampler {
  private static final int SAMPLES = 128;
  private static final int MAX_KEY_BYTES = 512;

  /** A shorter stretch is cheaper to read past than to remember. */
  private static final int MIN_GAP_BYTES = 16 << 10;

  private final SortBuffer buffer;
  private final List<SortedRun.Sample> samples = new ArrayList<>();
  private int partition;
  private long gap;

  Sampler(SortBuffer buffer) {
    this.buffer = buffer;
  }

  /** Takes each entry's offset, in order. */
  void pass(int offset) {
    int previous = partition;
    partition = buffer.partitionOf(offset);
    if (gap >= MIN_GAP_BYTES && (partition != previous || gap >= buffer.bytes() / SAMPLES)) {
      byte[] key = buffer.keyOf(offset);
      if (key.length <= MAX_KEY_BYTES) {
        samples.add(new SortedRun.Sample(partition, key, gap));
        gap = 0;
      }
    }
    gap += buffer.sizeOf(offset);
  }

  List<SortedRun.Sample> samples() {
    return samples;
  }
}

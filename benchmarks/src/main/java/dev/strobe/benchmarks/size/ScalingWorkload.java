package dev.strobe.benchmarks.size;

import dev.strobe.benchmarks.job.Digest;
import dev.strobe.benchmarks.job.Workload;

/** A workload whose right answer is known at every size. */
interface ScalingWorkload extends Workload {
  Digest expected(long events);

  /** The digest of each key's sum, where number {@code n} has key {@code n % keys}. */
  static Digest sumsByKey(long from, long to, long keys) {
    Digest digest = Digest.EMPTY;
    for (long first = from; first < Math.min(to, from + keys); first++) {
      long sum = 0;
      for (long number = first; number < to; number += keys) {
        sum += number;
      }
      digest = digest.plus(Digest.of(Digest.pair(first % keys, sum)));
    }
    return digest;
  }
}

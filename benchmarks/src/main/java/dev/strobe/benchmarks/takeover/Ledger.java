package dev.strobe.benchmarks.takeover;

import java.util.BitSet;
import java.util.Optional;

/** Gives each record its key, and checks that its result came once and has the right count. */
final class Ledger {
  /** Every other record has one of these keys, so that a lost update shows at once. */
  static final int HOT_KEYS = 500;

  private final long coldKeys;
  private final BitSet arrived = new BitSet();
  private int repeated;
  private int wrong;

  Ledger(long keys) {
    this.coldKeys = Math.max(1, keys - HOT_KEYS);
  }

  long keyOf(int serial) {
    int turn = serial / 2;
    return Counting.key(serial % 2 == 0 ? turn % HOT_KEYS : HOT_KEYS + turn % coldKeys);
  }

  /** A key's records share a partition, so they are counted in order, after the filler. */
  synchronized void add(int serial, long count) {
    if (arrived.get(serial)) {
      repeated++;
    } else if (count != 2 + serial / 2 / (serial % 2 == 0 ? HOT_KEYS : coldKeys)) {
      wrong++;
    }
    arrived.set(serial);
  }

  synchronized boolean hasAllBefore(int serial) {
    return arrived.nextClearBit(0) >= serial;
  }

  synchronized Optional<String> findFault(int sent) {
    int lost = sent - arrived.get(0, sent).cardinality();
    return lost + repeated + wrong == 0
        ? Optional.empty()
        : Optional.of(
            "of %d records, %d were lost, %d repeated and %d wrong"
                .formatted(sent, lost, repeated, wrong));
  }
}

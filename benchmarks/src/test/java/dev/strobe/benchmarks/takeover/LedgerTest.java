package dev.strobe.benchmarks.takeover;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;

class LedgerTest {
  private final Ledger ledger = new Ledger(800);

  @Test
  void acceptsTheCountsOfFilledKeys() {
    Map<Long, Long> counts = new HashMap<>();
    for (int serial = 0; serial < 3000; serial++) {
      ledger.add(serial, 1 + counts.merge(ledger.keyOf(serial), 1L, Long::sum));
    }
    assertThat(counts).hasSize(800);
    assertThat(ledger.findFault(3000)).isEmpty();
  }

  @Test
  void findsLostRepeatedAndWrongResults() {
    ledger.add(0, 2);
    ledger.add(0, 2);
    ledger.add(2, 1);
    assertThat(ledger.hasAllBefore(2)).isFalse();
    assertThat(ledger.findFault(3)).contains("of 3 records, 1 were lost, 1 repeated and 1 wrong");
  }
}

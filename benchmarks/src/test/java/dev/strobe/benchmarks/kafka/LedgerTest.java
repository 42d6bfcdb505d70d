package dev.strobe.benchmarks.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class LedgerTest {
  private final Ledger ledger = new Ledger(Operation.COUNTER, Ledger.KEYS + 1);

  @Test
  void acceptsCountsInAnyOrder() {
    addAllButTheLast(2);
    ledger.add(Ledger.KEYS, 1);
    assertThat(ledger.findFault()).isEmpty();
  }

  @Test
  void noticesForgottenState() {
    addAllButTheLast(1);
    ledger.add(Ledger.KEYS, 1);
    assertThat(ledger.findFault()).contains("of 1001 records, 0 were lost, 0 repeated and 1 wrong");
  }

  @Test
  void aRepeatDoesNotMakeUpForALoss() {
    addAllButTheLast(1);
    ledger.add(5, 1);
    assertThat(ledger.findFault()).contains("of 1001 records, 1 were lost, 1 repeated and 0 wrong");
  }

  /** The last record has the same key as the first. */
  private void addAllButTheLast(long countOfFirst) {
    ledger.add(0, countOfFirst);
    for (int record = 1; record < Ledger.KEYS; record++) {
      ledger.add(record, 1);
    }
  }
}

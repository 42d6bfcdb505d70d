package dev.strobe.runner.inspect;

import dev.strobe.operators.state.KeySpace;
import dev.strobe.operators.state.RangeScan;
import dev.strobe.operators.stored.RowKey;
import dev.strobe.state.ByteStore;
import dev.strobe.state.KeyGroupRange;
import dev.strobe.state.StoreQuery;

/** Reads a few encoded keys from each of a step's stores, to show what its keys are like. */
public record FirstKeysQuery(String step) implements StoreQuery<byte[][]> {
  private static final int ROWS = 8;

  @Override
  public boolean concerns(String name, KeyGroupRange range) {
    return name.equals(step);
  }

  @Override
  public byte[][] readFrom(ByteStore store) {
    byte[] rows = KeySpace.ROWS.prefix();
    return store.scan(rows, RangeScan.endOf(rows), ROWS).stream()
        .map(row -> RowKey.of(row).key())
        .toArray(byte[][]::new);
  }
}

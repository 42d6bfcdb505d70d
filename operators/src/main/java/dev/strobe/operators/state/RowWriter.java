package dev.strobe.operators.state;

import static dev.strobe.execution.operator.Timestamps.NEVER;

import dev.strobe.operators.element.ByteSink;
import dev.strobe.state.ByteStore;

/**
 * Stores finished rows with their index entries, as a {@link RowCache} would. It only puts, so it
 * can fill a store that cannot be read yet. Each row must be written at most once.
 */
public final class RowWriter {
  private static final byte[] NO_VALUE = new byte[0];

  private final ByteStore store;
  private final RowIds ids;
  private final ByteSink id = new ByteSink();
  private final ByteSink buffer = new ByteSink();

  public RowWriter(ByteStore store, RowIds ids) {
    this.store = store;
    this.ids = ids;
  }

  /** Writes a row, unless it is empty. */
  public void write(StateRow row) {
    row.trim();
    if (row.isEmpty()) {
      return;
    }
    ids.write(row, id.reset());
    byte[] key = withId(KeySpace.ROWS.startKey(buffer));
    row.write(buffer.reset());
    store.put(row.keyGroup(), key, buffer.toByteArray());

    long eventTime = row.timeOf(TimeKind.EVENT_TIME);
    long hold = row.timeOf(TimeKind.HOLD);
    index(row, TimeKind.EVENT_TIME, eventTime);
    // As in the cache, the event time stands for any hold that is not earlier.
    index(row, TimeKind.HOLD, hold < eventTime ? hold : NEVER);
    index(row, TimeKind.PROCESSING_TIME, row.timeOf(TimeKind.PROCESSING_TIME));
    index(row, TimeKind.SYNCHRONIZED_TIME, row.timeOf(TimeKind.SYNCHRONIZED_TIME));
  }

  private void index(StateRow row, TimeKind kind, long time) {
    if (time != NEVER) {
      kind.keySpace.startKey(buffer).writeSortableLong(time);
      store.put(row.keyGroup(), withId(buffer), NO_VALUE);
    }
  }

  private byte[] withId(ByteSink key) {
    key.write(id.array(), 0, id.size());
    return key.toByteArray();
  }
}

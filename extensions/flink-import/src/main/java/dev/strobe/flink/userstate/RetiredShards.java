package dev.strobe.flink.userstate;

import dev.strobe.operators.beam.BeamInternals.JavaClass;
import dev.strobe.operators.cells.CellRow;
import dev.strobe.operators.cells.RowTimer;
import dev.strobe.operators.layout.TimerIds;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.state.TimeDomain;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.util.ShardedKey;

/**
 * Flushes the batches of {@code GroupIntoBatches.withShardedKey}. Their shards name Flink's
 * threads, so no further element would fill them, and they would hold the watermark for good.
 */
final class RetiredShards {
  private static final RowTimer.Name FLUSH =
      new RowTimer.Name(TimeDomain.PROCESSING_TIME, "", TimerIds.stored("endOfBuffering", false));
  private static final RowTimer.Name HOLD =
      new RowTimer.Name(TimeDomain.EVENT_TIME, "", TimerIds.stored("watermarkHold", false));

  private RetiredShards() {}

  static boolean areIn(DoFn<?, ?> fn, Coder<?> keyCoder) {
    return JavaClass.GROUP_INTO_BATCHES_FN.is(fn.getClass())
        && keyCoder instanceof ShardedKey.Coder;
  }

  /** A batch with a time limit has no timer for its hold, and is flushed when that limit is up. */
  static void flushAtStart(CellRow row) {
    RowTimer hold = row.timer(HOLD);
    if (hold != null && row.timer(FLUSH) == null) {
      row.setTimer(FLUSH, 0, hold.outputTime());
    }
  }
}

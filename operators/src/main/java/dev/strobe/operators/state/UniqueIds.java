package dev.strobe.operators.state;

import dev.strobe.execution.operator.EpochControl;
import dev.strobe.operators.element.ByteSink;
import java.util.function.LongSupplier;

/**
 * Generates increasing ids for store keys, which never repeat within a step's state.
 *
 * <pre>long epoch, int counter, int key group</pre>
 *
 * In any committed epoch one task owns a key group, so ids do not clash when stores are merged.
 */
public final class UniqueIds {
  private final LongSupplier currentEpoch;
  private final int stride;
  private long epoch;
  private int counter;

  public UniqueIds(EpochControl epochs) {
    this.currentEpoch = epochs::current;
    this.stride = 1;
  }

  /** Creates the ids of an offline commit, which has a single writer. */
  public UniqueIds(long epoch) {
    this(epoch, 0, 1);
  }

  /** Creates the ids of one of an offline commit's writers, which are numbered from zero. */
  public UniqueIds(long epoch, int writer, int writers) {
    this.currentEpoch = () -> epoch;
    this.stride = writers;
    this.epoch = epoch;
    this.counter = writer;
  }

  public void appendTo(ByteSink key, int keyGroup) {
    if (epoch != currentEpoch.getAsLong()) {
      epoch = currentEpoch.getAsLong();
      counter = 0;
    }
    key.writeLong(epoch);
    key.writeInt(counter);
    key.writeInt(keyGroup);
    counter = Math.addExact(counter, stride);
  }
}

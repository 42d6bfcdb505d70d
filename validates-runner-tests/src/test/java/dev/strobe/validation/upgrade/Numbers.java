package dev.strobe.validation.upgrade;

import java.io.Serializable;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.stream.IntStream;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.coders.SerializableCoder;
import org.apache.beam.sdk.coders.VarLongCoder;
import org.apache.beam.sdk.io.UnboundedSource;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.transforms.windowing.BoundedWindow;
import org.joda.time.Instant;

/**
 * An unbounded source of the numbers below {@link #TOTAL}, ten to a second, in three splits.
 * Fixtures hold its splits and marks, so its name and fields must stay. Its controls are static for
 * the same reason.
 */
final class Numbers extends UnboundedSource<Long, Numbers.Mark> {
  record Mark(int split, long next) implements CheckpointMark, Serializable {
    Mark {
      if (unreadable) {
        throw new IllegalStateException("A mark of another version");
      }
    }

    @Override
    public void finalizeCheckpoint() {
      COMMITTED.set(split, next);
    }
  }

  static final long TOTAL = 600;

  private static final long serialVersionUID = 1L;
  private static final int SPLITS = 3;
  private static final AtomicLongArray LIMITS = new AtomicLongArray(SPLITS);
  private static final AtomicLongArray COMMITTED = new AtomicLongArray(SPLITS);

  /** Stands for a new version of the source that cannot read its old marks. */
  static volatile boolean unreadable;

  private final int split;

  Numbers(int split) {
    this.split = split;
  }

  static void reset() {
    allowUpTo(0);
    IntStream.range(0, SPLITS).forEach(split -> COMMITTED.set(split, 0));
  }

  static void allowUpTo(long limit) {
    IntStream.range(0, SPLITS).forEach(split -> LIMITS.set(split, limit));
  }

  /** Lets each split go on by its own amount, so that their watermarks differ. */
  static void allowMore(Random random, int atMost) {
    IntStream.range(0, SPLITS)
        .forEach(
            split ->
                LIMITS.set(
                    split, Math.min(TOTAL - SPLITS, LIMITS.get(split) + random.nextInt(atMost))));
  }

  static long limit() {
    return LIMITS.get(0);
  }

  static boolean areCommitted() {
    return IntStream.range(0, SPLITS).allMatch(split -> COMMITTED.get(split) >= LIMITS.get(split));
  }

  static Instant timeOf(long number) {
    return Instant.ofEpochMilli(100 * number);
  }

  @Override
  public List<Numbers> split(int desired, PipelineOptions options) {
    return IntStream.range(0, SPLITS).mapToObj(Numbers::new).toList();
  }

  @Override
  public UnboundedReader<Long> createReader(PipelineOptions options, Mark mark) {
    return new NumberReader(mark == null ? split : mark.next());
  }

  @Override
  public Coder<Mark> getCheckpointMarkCoder() {
    return SerializableCoder.of(Mark.class);
  }

  @Override
  public Coder<Long> getOutputCoder() {
    return VarLongCoder.of();
  }

  private final class NumberReader extends UnboundedReader<Long> {
    private long next;

    NumberReader(long next) {
      this.next = next;
    }

    @Override
    public boolean start() {
      return advance();
    }

    @Override
    public boolean advance() {
      boolean available = next < LIMITS.get(split);
      next += available ? SPLITS : 0;
      return available;
    }

    @Override
    public Long getCurrent() {
      return next - SPLITS;
    }

    @Override
    public Instant getCurrentTimestamp() {
      return timeOf(getCurrent());
    }

    @Override
    public Instant getWatermark() {
      return next >= TOTAL ? BoundedWindow.TIMESTAMP_MAX_VALUE : timeOf(next);
    }

    @Override
    public Mark getCheckpointMark() {
      return new Mark(split, next);
    }

    @Override
    public Numbers getCurrentSource() {
      return Numbers.this;
    }

    @Override
    public void close() {}
  }
}

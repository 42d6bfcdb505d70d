package dev.strobe.benchmarks.size;

import dev.strobe.benchmarks.job.Recorder;
import java.io.Serializable;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.coders.SerializableCoder;
import org.apache.beam.sdk.coders.VarLongCoder;
import org.apache.beam.sdk.io.Read;
import org.apache.beam.sdk.io.UnboundedSource;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.transforms.MapElements;
import org.apache.beam.sdk.transforms.SerializableFunction;
import org.apache.beam.sdk.transforms.windowing.BoundedWindow;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.TypeDescriptors;
import org.joda.time.Instant;
import org.jspecify.annotations.Nullable;

/** The numbers from zero to an end, as a stream that costs next to nothing to read. */
public final class Numbers extends UnboundedSource<Long, Numbers.Position> {
  /** How many numbers share a millisecond of event time. */
  public static final long PER_MILLISECOND = 100;

  /** Readers in this JVM wait at this number. It lets a job pace its own input. */
  private static volatile long released = Long.MAX_VALUE;

  /** The next number that a split reads. */
  public record Position(long next) implements CheckpointMark, Serializable {
    @Override
    public void finalizeCheckpoint() {}
  }

  private final long first;
  private final long step;
  private final long end;

  private Numbers(long first, long step, long end) {
    this.first = first;
    this.step = step;
    this.end = end;
  }

  public static PCollection<Long> read(Pipeline pipeline, long end) {
    return pipeline.apply(Read.from(new Numbers(0, 1, end)));
  }

  /** Reads the numbers, and maps each to a key and a value. */
  static PCollection<KV<Long, Long>> readPairs(
      Pipeline pipeline, long end, SerializableFunction<Long, KV<Long, Long>> toPair) {
    var pairs = TypeDescriptors.kvs(TypeDescriptors.longs(), TypeDescriptors.longs());
    return read(pipeline, end).apply(MapElements.into(pairs).via(toPair));
  }

  public static void releaseUpTo(long number) {
    released = number;
  }

  @Override
  public List<Numbers> split(int desiredSplits, PipelineOptions options) {
    return IntStream.range(0, desiredSplits)
        .mapToObj(index -> new Numbers(first + index * step, step * desiredSplits, end))
        .toList();
  }

  @Override
  public UnboundedReader<Long> createReader(PipelineOptions options, @Nullable Position position) {
    Recorder.beforeFirstEvent();
    return new NumberReader(position == null ? first : position.next());
  }

  @Override
  public Coder<Position> getCheckpointMarkCoder() {
    return SerializableCoder.of(Position.class);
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
      if (next >= end || next >= released) {
        return false;
      }
      next += step;
      return true;
    }

    @Override
    public Long getCurrent() {
      return next - step;
    }

    @Override
    public Instant getCurrentTimestamp() {
      return Instant.ofEpochMilli((next - step) / PER_MILLISECOND);
    }

    @Override
    public Instant getWatermark() {
      return next >= end
          ? BoundedWindow.TIMESTAMP_MAX_VALUE
          : Instant.ofEpochMilli(next / PER_MILLISECOND);
    }

    @Override
    public Position getCheckpointMark() {
      return new Position(next);
    }

    @Override
    public Numbers getCurrentSource() {
      return Numbers.this;
    }

    @Override
    public void close() {}
  }
}

package dev.strobe.validation.simulation;

import java.io.Serializable;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.coders.KvCoder;
import org.apache.beam.sdk.coders.SerializableCoder;
import org.apache.beam.sdk.coders.VarIntCoder;
import org.apache.beam.sdk.coders.VarLongCoder;
import org.apache.beam.sdk.io.UnboundedSource;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.transforms.windowing.BoundedWindow;
import org.apache.beam.sdk.values.KV;
import org.joda.time.Instant;

/**
 * Reads the environment's {@link InputLog} at an uneven pace, with a watermark that is never wrong.
 */
final class LogSource extends UnboundedSource<KV<Integer, Long>, LogSource.Position> {
  record Position(int partition, int next) implements UnboundedSource.CheckpointMark, Serializable {
    @Override
    public void finalizeCheckpoint() {
      Environment environment = Environment.current();
      environment.running.reach("finalize");
      environment.input.acknowledge(partition, next);
    }
  }

  /** In place of a partition, this has a {@link ShardAdapter} read the log. */
  static final int SHARDED = -1;

  private final int partition;

  LogSource(int partition) {
    this.partition = partition;
  }

  boolean isSharded() {
    return partition == SHARDED;
  }

  @Override
  public List<LogSource> split(int desiredSplits, PipelineOptions options) {
    return IntStream.range(0, Environment.current().input.partitions())
        .mapToObj(LogSource::new)
        .toList();
  }

  @Override
  public UnboundedReader<KV<Integer, Long>> createReader(
      PipelineOptions options, Position restored) {
    return new LogReader(restored == null ? 0 : restored.next());
  }

  @Override
  public Coder<Position> getCheckpointMarkCoder() {
    return SerializableCoder.of(Position.class);
  }

  @Override
  public Coder<KV<Integer, Long>> getOutputCoder() {
    return KvCoder.of(VarIntCoder.of(), VarLongCoder.of());
  }

  private final class LogReader extends UnboundedReader<KV<Integer, Long>> {
    private final Environment environment = Environment.current();
    private final List<Item> items = environment.input.partition(partition);
    private int next;

    LogReader(int next) {
      this.next = next;
    }

    @Override
    public boolean start() {
      return advance();
    }

    @Override
    public boolean advance() {
      next = Math.max(next, environment.input.firstKept(partition));
      boolean available =
          next < items.size() && environment.inputAnswers(environment.isNew(items.get(next)));
      if (available) {
        environment.read(items.get(next++));
      }
      return available;
    }

    @Override
    public KV<Integer, Long> getCurrent() {
      return KV.of(items.get(next - 1).key(), items.get(next - 1).value());
    }

    @Override
    public Instant getCurrentTimestamp() {
      return Instant.ofEpochMilli(items.get(next - 1).time());
    }

    @Override
    public Instant getWatermark() {
      long least = BoundedWindow.TIMESTAMP_MAX_VALUE.getMillis();
      for (Item unread : items.subList(next, items.size())) {
        least = Math.min(least, unread.time());
      }
      return Instant.ofEpochMilli(least);
    }

    @Override
    public Position getCheckpointMark() {
      return new Position(partition, next);
    }

    @Override
    public LogSource getCurrentSource() {
      return LogSource.this;
    }

    @Override
    public void close() {}
  }
}

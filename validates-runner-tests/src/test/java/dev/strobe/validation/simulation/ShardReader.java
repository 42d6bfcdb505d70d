package dev.strobe.validation.simulation;

import static dev.strobe.validation.simulation.ShardAdapter.FINISHED;

import dev.strobe.connector.source.ReaderContext;
import java.io.Serializable;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeMap;
import org.apache.beam.sdk.io.UnboundedSource.UnboundedReader;
import org.apache.beam.sdk.transforms.windowing.BoundedWindow;
import org.apache.beam.sdk.values.KV;
import org.joda.time.Instant;

/** Reads each of a split's shards once its parents have ended, and ends with the last of them. */
final class ShardReader extends UnboundedReader<KV<Integer, Long>> {
  /** Later than any record, so that only the end of a split is the end of time. */
  private static final long AFTER_ALL_RECORDS = 1_000_000;

  /** For a planted bug: the shards that any reader has finished, with or without a commit. */
  private record Ended(Set<Integer> shards) implements Serializable {}

  private final Environment environment = Environment.current();
  private final List<InputLog.Shard> shards = environment.input.shards();
  private final LogSource source;
  private final TreeMap<Integer, Integer> next;
  private final ReaderContext context;
  private final Set<Integer> ended;
  private Item current;

  ShardReader(LogSource source, ShardAdapter.Positions from, ReaderContext context) {
    this.source = source;
    this.next = new TreeMap<>(from.next());
    this.context = context;
    this.ended = context.shared(Ended.class, () -> new Ended(new HashSet<>())).shards();
  }

  @Override
  public boolean start() {
    return advance();
  }

  @Override
  public boolean advance() {
    List<Integer> ready = next.keySet().stream().filter(this::isReady).toList();
    if (ready.isEmpty()) {
      return false;
    }
    int index = ready.get(environment.random.nextInt(ready.size()));
    InputLog.Shard shard = shards.get(index);
    int position = Math.max(next.get(index), environment.input.firstKept(shard.partition()));
    List<Item> items = environment.input.partition(shard.partition());
    if (!environment.inputAnswers(
        position < shard.to() && environment.isNew(items.get(position)))) {
      return false;
    }
    if (position >= shard.to()) {
      // The end comes without a record, so it may be all that an epoch has to commit.
      next.put(index, FINISHED);
      ended.add(index);
      context.reportFinished(String.valueOf(index));
      return false;
    }
    current = items.get(position);
    environment.read(current);
    next.put(index, position + 1);
    return true;
  }

  private boolean isReady(int shard) {
    return next.get(shard) != FINISHED
        && shards.get(shard).parents().stream().allMatch(this::isFinished);
  }

  private boolean isFinished(int shard) {
    if (next.containsKey(shard)) {
      return next.get(shard) == FINISHED;
    }
    if (environment.running.bug() == Simulator.Bug.SHARD_ENDS_BEFORE_COMMIT) {
      return ended.contains(shard);
    }
    environment.faults.add("shard waits for another task");
    return context.isFinished(String.valueOf(shard));
  }

  @Override
  public KV<Integer, Long> getCurrent() {
    return KV.of(current.key(), current.value());
  }

  @Override
  public Instant getCurrentTimestamp() {
    return Instant.ofEpochMilli(current.time());
  }

  @Override
  public Instant getWatermark() {
    return next.keySet().stream()
        .filter(shard -> next.get(shard) != FINISHED)
        .map(this::watermarkOf)
        .min(Long::compare)
        .map(Instant::ofEpochMilli)
        .orElse(BoundedWindow.TIMESTAMP_MAX_VALUE);
  }

  private long watermarkOf(int index) {
    InputLog.Shard shard = shards.get(index);
    return environment.input.itemsOf(shard).stream()
        .skip(next.get(index) - shard.from())
        .mapToLong(Item::time)
        .min()
        .orElse(AFTER_ALL_RECORDS);
  }

  @Override
  public ShardAdapter.Positions getCheckpointMark() {
    return new ShardAdapter.Positions(new TreeMap<>(next));
  }

  @Override
  public LogSource getCurrentSource() {
    return source;
  }

  @Override
  public void close() {}
}

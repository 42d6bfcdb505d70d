package dev.strobe.operators.source;

import static dev.strobe.execution.operator.Time.END_OF_TIME;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.beam.sdk.io.UnboundedSource;
import org.apache.beam.sdk.options.PipelineOptions;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Deals the stored offsets out to new splits of KafkaIO's source, partition by partition. It uses
 * only the public methods of KafkaIO's marks.
 */
final class KafkaAdapter implements SourceAdapter {
  private static final Logger LOG = LoggerFactory.getLogger(KafkaAdapter.class);

  /** Has the reader start where its settings say. */
  private static final long NO_OFFSET = -1;

  private record Partition(String topic, int number) {
    static Partition of(Object partitionMark) throws ReflectiveOperationException {
      return new Partition(
          (String) get(partitionMark, "getTopic"), (Integer) get(partitionMark, "getPartition"));
    }

    @Override
    public String toString() {
      return topic + "-" + number;
    }
  }

  /** KafkaIO's own mark of a partition, and the watermark of the split that read it. */
  private record Progress(Object partitionMark, long watermark) {}

  private final Map<Partition, Progress> unplaced = new HashMap<>();
  private final Set<String> topicsFullyKnown = new HashSet<>();
  private long leastWatermark = END_OF_TIME;

  @Override
  public List<Placed> place(
      UnboundedSource<?, ?> source, List<Position> saved, int parallelism, PipelineOptions options)
      throws Exception {
    for (Position position : saved) {
      takeApart(position);
    }
    if (saved.stream().anyMatch(position -> position.mark() == null)) {
      // A partition without an offset may then just not have been started.
      topicsFullyKnown.clear();
    }
    List<Placed> placed = new ArrayList<>();
    for (UnboundedSource<?, ?> split : source.split(parallelism, options)) {
      // A reader that is never started connects to nothing, and its mark lists its partitions.
      try (UnboundedSource.UnboundedReader<?> reader = split.createReader(options, null)) {
        placed.add(new Placed(split, fill(reader.getCheckpointMark())));
      }
    }
    if (!unplaced.isEmpty()) {
      LOG.warn("The pipeline no longer reads {}, so their offsets are dropped", unplaced.keySet());
    }
    return placed;
  }

  private void takeApart(Position position) throws ReflectiveOperationException {
    leastWatermark = Math.min(leastWatermark, position.watermark());
    Object mark = position.mark();
    for (Object partitionMark : mark == null ? List.of() : partitionsOf(mark)) {
      Partition partition = Partition.of(partitionMark);
      unplaced.put(partition, new Progress(partitionMark, position.watermark()));
      topicsFullyKnown.add(partition.topic());
    }
  }

  private Position fill(UnboundedSource.CheckpointMark blank) throws ReflectiveOperationException {
    List<Object> filled = new ArrayList<>();
    long watermark = END_OF_TIME;
    for (Object blankPartition : partitionsOf(blank)) {
      Progress progress = unplaced.remove(Partition.of(blankPartition));
      filled.add(progress == null ? startOf(blankPartition) : progress.partitionMark());
      watermark = Math.min(watermark, progress == null ? leastWatermark : progress.watermark());
    }
    return new Position(
        watermark,
        blank
            .getClass()
            .getConstructor(List.class, Optional.class)
            .newInstance(filled, Optional.empty()));
  }

  /** All records of a partition that was added to a topic are new, so none may be skipped. */
  private Object startOf(Object blankPartition) throws ReflectiveOperationException {
    Partition partition = Partition.of(blankPartition);
    long offset = topicsFullyKnown.contains(partition.topic()) ? 0 : NO_OFFSET;
    return blankPartition
        .getClass()
        .getConstructor(String.class, int.class, long.class, long.class)
        .newInstance(partition.topic(), partition.number(), offset, leastWatermark);
  }

  private static List<?> partitionsOf(Object mark) throws ReflectiveOperationException {
    return (List<?>) get(mark, "getPartitions");
  }

  private static Object get(Object target, String getter) throws ReflectiveOperationException {
    return target.getClass().getMethod(getter).invoke(target);
  }
}

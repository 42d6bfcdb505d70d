package dev.strobe.operators.source;

import static dev.strobe.execution.operator.Time.END_OF_TIME;
import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.beam.sdk.io.UnboundedSource;
import org.apache.beam.sdk.io.kafka.KafkaCheckpointMark;
import org.apache.beam.sdk.io.kafka.KafkaCheckpointMark.PartitionMark;
import org.apache.beam.sdk.io.kafka.KafkaRecord;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Deals the stored offsets out to new splits of KafkaIO's source, partition by partition. */
final class KafkaAdapter implements SourceAdapter.WithEnds {
  private static final Logger LOG = LoggerFactory.getLogger(KafkaAdapter.class);

  /** Has the reader start where its settings say. */
  private static final long NO_OFFSET = -1;

  /** KafkaIO's own mark of a partition, and the watermark of the split that read it. */
  private record Progress(PartitionMark mark, long watermark) {}

  private final Map<TopicPartition, Progress> unplaced = new HashMap<>();
  private final Set<String> topicsFullyKnown = new HashSet<>();
  private long leastWatermark = END_OF_TIME;

  @Override
  public List<Placed> place(
      UnboundedSource<?, ?> source, List<Position> saved, int parallelism, PipelineOptions options)
      throws Exception {
    saved.forEach(this::takeApart);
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

  /** KafkaIO asks for a partition's end now and then, and gives no figure once it is past that. */
  @Override
  public boolean hidesAnEmptyBacklog() {
    return true;
  }

  private void takeApart(Position position) {
    leastWatermark = Math.min(leastWatermark, position.watermark());
    for (PartitionMark mark : partitionsOf(position.mark())) {
      unplaced.put(partitionOf(mark), new Progress(mark, position.watermark()));
      topicsFullyKnown.add(mark.getTopic());
    }
  }

  private Position fill(UnboundedSource.CheckpointMark blank) {
    List<PartitionMark> filled = new ArrayList<>();
    long watermark = END_OF_TIME;
    for (PartitionMark partition : partitionsOf(blank)) {
      Progress progress = unplaced.remove(partitionOf(partition));
      filled.add(progress == null ? startOf(partition) : progress.mark());
      watermark = Math.min(watermark, progress == null ? leastWatermark : progress.watermark());
    }
    return new Position(watermark, new KafkaCheckpointMark(filled, Optional.empty()));
  }

  /** All records of a partition that was added to a topic are new, so none may be skipped. */
  private PartitionMark startOf(PartitionMark blank) {
    long offset = topicsFullyKnown.contains(blank.getTopic()) ? 0 : NO_OFFSET;
    return new PartitionMark(blank.getTopic(), blank.getPartition(), offset, leastWatermark);
  }

  @Override
  public List<Placed> findEnds(
      UnboundedSource<?, ?> source, List<Placed> splits, Map<String, Long> ends) {
    try (KafkaProbe probe = new KafkaProbe(source)) {
      List<Placed> started = new ArrayList<>();
      for (Placed placed : splits) {
        List<PartitionMark> marks = new ArrayList<>();
        for (PartitionMark mark : partitionsOf(placed.position().mark())) {
          TopicPartition partition = partitionOf(mark);
          long from =
              mark.getNextOffset() == NO_OFFSET
                  ? probe.firstOffset(partition)
                  : mark.getNextOffset();
          ends.computeIfAbsent(partition.toString(), unused -> probe.lastOffset(partition, from));
          marks.add(
              new PartitionMark(
                  mark.getTopic(), mark.getPartition(), from, mark.getWatermarkMillis()));
        }
        KafkaCheckpointMark start = new KafkaCheckpointMark(marks, Optional.empty());
        started.add(new Placed(placed.split(), new Position(placed.position().watermark(), start)));
      }
      return started;
    }
  }

  @Override
  public Backlog backlogFrom(UnboundedSource.CheckpointMark from, Map<String, Long> ends) {
    Map<TopicPartition, Long> lastOffsets = new HashMap<>();
    for (PartitionMark mark : partitionsOf(from)) {
      long last = requireNonNull(ends.get(partitionOf(mark).toString()));
      if (mark.getNextOffset() <= last) {
        lastOffsets.put(partitionOf(mark), last);
      }
    }
    return new Backlog() {
      @Override
      public boolean isEmpty() {
        return lastOffsets.isEmpty();
      }

      @Override
      public void remove(Object value) {
        KafkaRecord<?, ?> record = (KafkaRecord<?, ?>) value;
        TopicPartition partition = new TopicPartition(record.getTopic(), record.getPartition());
        Long last = lastOffsets.get(partition);
        if (last != null && record.getOffset() >= last) {
          lastOffsets.remove(partition);
        }
      }
    };
  }

  private static List<PartitionMark> partitionsOf(UnboundedSource.@Nullable CheckpointMark mark) {
    return mark == null ? List.of() : ((KafkaCheckpointMark) mark).getPartitions();
  }

  private static TopicPartition partitionOf(PartitionMark mark) {
    return new TopicPartition(mark.getTopic(), mark.getPartition());
  }
}

package dev.strobe.kafkasource;

import static java.util.Objects.requireNonNull;

import dev.strobe.connector.source.ReaderContext;
import dev.strobe.connector.source.SourceSplit;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.ObjLongConsumer;
import org.apache.beam.sdk.io.UnboundedSource;
import org.apache.beam.sdk.io.UnboundedSource.CheckpointMark;
import org.apache.beam.sdk.io.UnboundedSource.UnboundedReader;
import org.apache.beam.sdk.io.kafka.KafkaCheckpointMark;
import org.apache.beam.sdk.io.kafka.KafkaCheckpointMark.PartitionMark;
import org.apache.beam.sdk.io.kafka.KafkaIO;
import org.apache.kafka.common.TopicPartition;
import org.joda.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * Reads one split through KafkaIO's reader. That reader can neither handle a gap nor change its
 * partitions, so in either case this class closes it and opens another.
 */
final class KafkaReader extends UnboundedReader<Object> implements PartitionWatcher.Owner {
  private static final long QUIET_MILLIS = 1000;

  private final UnboundedSource<?, ?> source;
  private final KafkaInput input;
  private final KafkaAssignment assignment;
  private final KafkaAssignment.Attempt attempt;
  private final ReaderContext context;
  private final long firstWatermark;
  private final boolean waitsForPartitions;
  private final Map<TopicPartition, KafkaPosition> positions = new LinkedHashMap<>();

  /** The partitions that KafkaIO's reader has, or is about to get. */
  private final Set<TopicPartition> assigned = new HashSet<>();

  private @Nullable PartitionWatcher watcher;
  private @Nullable UnboundedReader<?> reader;
  private ConsumerGuard guard = new ConsumerGuard(false);
  private ObjLongConsumer<TopicPartition> onRejected = (partition, offset) -> {};
  private boolean hasRead;
  private long nextQuietCheckAt = Long.MIN_VALUE;

  KafkaReader(UnboundedSource<?, ?> source, SourceSplit<KafkaMark> split, ReaderContext context) {
    List<KafkaPosition> own = KafkaMark.positionsOf(split);
    this.source = source;
    this.input = KafkaInput.of(source);
    this.assignment = KafkaAssignment.in(context);
    this.attempt = assignment.current;
    this.context = context;
    this.firstWatermark = split.watermark();
    this.waitsForPartitions = input.canGrow() && !input.isInProcessingTime(own.get(0).partition());
    own.forEach(this::put);
    positions.keySet().stream().filter(attempt.listed()::contains).forEach(assigned::add);
  }

  @Override
  public boolean start() throws IOException {
    if (!context.availableNow()) {
      PartitionLister lister = assignment.acquireLister(input, context::ticks);
      watcher = new PartitionWatcher(input, context.gaps(), lister, context, this, firstWatermark);
    }
    return advance();
  }

  @Override
  public boolean advance() throws IOException {
    try {
      boolean found = reader == null ? !assigned.isEmpty() && open().start() : reader.advance();
      guard.fetched.notePassed();
      hasRead |= found;
      return found;
    } catch (IOException | RuntimeException | StackOverflowError e) {
      FetchedRecords.Failed failed = guard.fetched.failedWith(e);
      if (failed == null) {
        throw e;
      }
      context.reject(failed.rejection());
      KafkaIoInternals.skip(requireNonNull(reader), failed.partition(), failed.offset());
      onRejected.accept(failed.partition(), failed.offset());
      return false;
    }
  }

  /** Tells the listener the offset of each record that is read but not returned. */
  void onRejected(ObjLongConsumer<TopicPartition> listener) {
    onRejected = listener;
  }

  @Override
  public Object getCurrent() {
    return requireNonNull(reader).getCurrent();
  }

  @Override
  public Instant getCurrentTimestamp() {
    return requireNonNull(reader).getCurrentTimestamp();
  }

  /** The runner calls this every few milliseconds, so it also handles gaps and new partitions. */
  @Override
  public Instant getWatermark() {
    if (guard.hasStopped()) {
      closeReader();
      if (context.availableNow() && context.gaps().accepted()) {
        throw new IllegalStateException(
            "Records were deleted while they were being read, so their end must be found anew");
      }
      locate(List.of());
    }
    commitIfOnlyMarkersCame();
    long reached = firstWatermark;
    if (reader != null) {
      reached = reader.getWatermark().getMillis();
      context.reportWatermark(reached);
    } else if (assigned.isEmpty()) {
      reached = context.followWatermark();
    }
    if (watcher == null) {
      return Instant.ofEpochMilli(reached);
    }
    watcher.update(waitsForPartitions ? reached : firstWatermark);
    return Instant.ofEpochMilli(waitsForPartitions ? watcher.watermark() : reached);
  }

  @Override
  public CheckpointMark getCheckpointMark() {
    CheckpointMark kafkaIoMark = updatePositions();
    return new KafkaMark(List.copyOf(positions.values()), kafkaIoMark);
  }

  @Override
  public long getSplitBacklogBytes() {
    return reader == null ? BACKLOG_UNKNOWN : reader.getSplitBacklogBytes();
  }

  @Override
  @SuppressWarnings("unchecked") // Its records are only passed on.
  public UnboundedSource<Object, ?> getCurrentSource() {
    return (UnboundedSource<Object, ?>) source;
  }

  @Override
  public boolean adopt(Set<TopicPartition> listed) {
    List<TopicPartition> added =
        listed.stream()
            .filter(
                each -> attempt.ownerOf(each) == context.splitIndex() && !assigned.contains(each))
            .toList();
    if (!added.isEmpty()) {
      closeReader();
      // Kafka would keep a probe waiting for a partition that it does not list.
      assigned.retainAll(listed);
      assigned.addAll(added);
      locate(added.stream().filter(each -> !positions.containsKey(each)).toList());
    }
    return !added.isEmpty();
  }

  @Override
  public List<TopicPartition> expected() {
    return positions.values().stream()
        .filter(position -> !position.gone())
        .map(KafkaPosition::partition)
        .toList();
  }

  @Override
  public void markGone(List<TopicPartition> partitions) {
    closeReader();
    partitions.forEach(assigned::remove);
    partitions.forEach(each -> put(requireNonNull(positions.get(each)).markedGone()));
    context.requestCommit();
  }

  @Override
  public void close() throws IOException {
    try {
      if (reader != null) {
        reader.close();
      }
    } finally {
      if (watcher != null) {
        assignment.releaseLister();
      }
    }
  }

  /** Checks the assigned partitions for gaps, and starts the new ones at their beginning. */
  private void locate(List<TopicPartition> added) {
    long watermark = watcher == null ? firstWatermark : watcher.watermark();
    try (KafkaProbe probe = new KafkaProbe(input, assigned)) {
      added.forEach(partition -> put(probe.startAt(partition, 0, watermark)));
      probe.verify(assignedPositions(), context.gaps()).forEach(this::put);
    }
    context.requestCommit();
  }

  private UnboundedReader<?> open() throws IOException {
    List<TopicPartition> partitions = new ArrayList<>();
    List<PartitionMark> marks = new ArrayList<>();
    ConsumerGuard current = guard;
    for (KafkaPosition position : assignedPositions()) {
      TopicPartition each = position.partition();
      partitions.add(each);
      marks.add(
          new PartitionMark(
              each.topic(), each.partition(), position.offset(), position.watermark()));
      current.expect(each.topic(), position.topicId());
    }
    KafkaIO.Read<?, ?> guarded =
        input.settings().withConsumerFactoryFn(config -> current.connect(input, config));
    @SuppressWarnings("unchecked") // It is another instance of KafkaIO's source.
    var split =
        (UnboundedSource<?, KafkaCheckpointMark>)
            KafkaIoInternals.splitOf(source, guarded, partitions, context.splitIndex());
    reader =
        split.createReader(context.options(), new KafkaCheckpointMark(marks, Optional.empty()));
    return reader;
  }

  /** Brings the positions up to where KafkaIO's reader is, and returns its mark. */
  private CheckpointMark updatePositions() {
    if (reader == null) {
      return CheckpointMark.NOOP_CHECKPOINT_MARK;
    }
    KafkaCheckpointMark kafkaIoMark = (KafkaCheckpointMark) reader.getCheckpointMark();
    for (PartitionMark mark : kafkaIoMark.getPartitions()) {
      TopicPartition partition = new TopicPartition(mark.getTopic(), mark.getPartition());
      KafkaPosition old = requireNonNull(positions.get(partition));
      long offset = guard.nextOffset(partition, Math.max(old.offset(), mark.getNextOffset()));
      long watermark = Math.max(old.watermark(), mark.getWatermarkMillis());
      put(new KafkaPosition(partition, offset, watermark, guard.idOf(mark.getTopic()), false));
    }
    return kafkaIoMark;
  }

  private void closeReader() {
    CheckpointMark unused = updatePositions();
    UnboundedReader<?> old = reader;
    reader = null;
    guard = new ConsumerGuard(false);
    try {
      if (old != null) {
        old.close();
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Requests a commit if offsets have moved but no record came, since nothing else would. */
  private void commitIfOnlyMarkersCame() {
    long now = context.ticks();
    if (now >= nextQuietCheckAt) {
      nextQuietCheckAt = now + QUIET_MILLIS;
      if (!hasRead && guard.takeMovedWithoutRecords()) {
        context.requestCommit();
      }
      hasRead = false;
    }
  }

  private List<KafkaPosition> assignedPositions() {
    return positions.values().stream().filter(each -> assigned.contains(each.partition())).toList();
  }

  private void put(KafkaPosition position) {
    positions.put(position.partition(), position);
  }
}

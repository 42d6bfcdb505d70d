package dev.strobe.kafkasource;

import dev.strobe.connector.source.splittable.ReaderPair;
import java.util.List;
import java.util.Optional;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.extensions.avro.coders.AvroCoder;
import org.apache.beam.sdk.io.UnboundedSource.CheckpointMark;
import org.apache.beam.sdk.io.kafka.KafkaCheckpointMark;
import org.apache.beam.sdk.io.kafka.KafkaCheckpointMark.PartitionMark;
import org.apache.beam.sdk.io.kafka.KafkaSourceDescriptor;
import org.apache.beam.sdk.io.range.OffsetRange;
import org.apache.beam.sdk.schemas.NoSuchSchemaException;
import org.apache.beam.sdk.schemas.SchemaRegistry;
import org.apache.kafka.common.TopicPartition;

/**
 * Converts offsets and watermarks between KafkaIO's default reader and its splittable one.
 *
 * @param read the start of the names of the transforms within the read
 */
record KafkaReaderPair(String read) implements ReaderPair {
  @Override
  public String sourceName() {
    return read + KafkaIoInternals.SOURCE_NAME;
  }

  @Override
  public String splittableName() {
    return read + KafkaIoInternals.SPLITTABLE_NAME;
  }

  @Override
  public List<String> companionNames() {
    return KafkaIoInternals.COMPANION_NAMES.stream().map(name -> read + name).toList();
  }

  @Override
  public Coder<?> elementCoder() {
    try {
      return SchemaRegistry.createDefault().getSchemaCoder(KafkaSourceDescriptor.class);
    } catch (NoSuchSchemaException e) {
      throw new IllegalStateException(e);
    }
  }

  @Override
  public Coder<?> restrictionCoder() {
    return new OffsetRange.Coder();
  }

  @Override
  public Coder<KafkaCheckpointMark> markCoder() {
    return AvroCoder.of(KafkaCheckpointMark.class);
  }

  @Override
  public List<Position> positionsIn(CheckpointMark mark) {
    return ((KafkaCheckpointMark) mark)
        .getPartitions().stream()
            .filter(each -> each.getNextOffset() >= 0)
            .map(KafkaReaderPair::positionOf)
            .toList();
  }

  private static Position positionOf(PartitionMark mark) {
    TopicPartition partition = new TopicPartition(mark.getTopic(), mark.getPartition());
    return new Position(
        KafkaSourceDescriptor.of(partition, null, null, null, null, null),
        new OffsetRange(mark.getNextOffset(), Long.MAX_VALUE),
        mark.getWatermarkMillis());
  }

  @Override
  public CheckpointMark markAt(Position position) {
    TopicPartition partition = ((KafkaSourceDescriptor) position.element()).getTopicPartition();
    long offset = ((OffsetRange) position.restriction()).getFrom();
    return new KafkaCheckpointMark(
        List.of(
            new PartitionMark(
                partition.topic(), partition.partition(), offset, position.watermark())),
        Optional.empty());
  }
}

package dev.strobe.kafkasource;

import dev.strobe.connector.source.SourceMove;
import dev.strobe.connector.source.splittable.RestrictionMover;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.beam.sdk.io.kafka.KafkaSourceDescriptor;
import org.apache.beam.sdk.io.range.OffsetRange;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.kafka.common.TopicPartition;

/**
 * Moves the restrictions of KafkaIO's splittable reader, each of which may name its own cluster.
 */
record KafkaRestrictionMover(DoFn<?, ?> reader) implements RestrictionMover {
  @Override
  public List<Position> move(List<Position> saved, SourceMove move) {
    Map<Map<String, Object>, List<Position>> byCluster = new LinkedHashMap<>();
    saved.forEach(
        each ->
            byCluster
                .computeIfAbsent(
                    inputOf(each).settings().getConsumerConfig(), unused -> new ArrayList<>())
                .add(each));
    Map<Position, Position> moved = new HashMap<>();
    for (List<Position> cluster : byCluster.values()) {
      Map<TopicPartition, KafkaPosition> targets =
          new KafkaMover(inputOf(cluster.get(0)), move)
              .move(cluster.stream().map(KafkaRestrictionMover::kafkaPositionOf).toList());
      for (Position old : cluster) {
        KafkaPosition target = targets.get(kafkaPositionOf(old).partition());
        moved.put(old, target == null ? old : movedTo(target, old));
      }
    }
    return saved.stream().map(old -> moved.getOrDefault(old, old)).toList();
  }

  private static Position movedTo(KafkaPosition target, Position old) {
    long end = ((OffsetRange) old.restriction()).getTo();
    if (target.offset() > end) {
      throw new IllegalArgumentException(
          "The read of %s stops at offset %d, so it cannot go to %d."
              .formatted(target.partition(), end, target.offset()));
    }
    return new Position(
        old.element(), new OffsetRange(target.offset(), end), target.topicId(), target.watermark());
  }

  private KafkaInput inputOf(Position position) {
    return KafkaInput.ofSplittable(reader, (KafkaSourceDescriptor) position.element());
  }

  private static KafkaPosition kafkaPositionOf(Position position) {
    return new KafkaPosition(
        ((KafkaSourceDescriptor) position.element()).getTopicPartition(),
        ((OffsetRange) position.restriction()).getFrom(),
        position.watermark(),
        position.note(),
        false);
  }
}

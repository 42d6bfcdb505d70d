package dev.strobe.kafkasource;

import static java.util.Objects.requireNonNull;

import dev.strobe.connector.source.SourceMove;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.beam.sdk.transforms.windowing.BoundedWindow;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;

/** Finds the new positions of one cluster's partitions, for either of KafkaIO's readers. */
final class KafkaMover {
  private static final long START_OF_TIME = BoundedWindow.TIMESTAMP_MIN_VALUE.getMillis();
  private static final int PATIENCE_MILLIS = 10_000;

  private final KafkaInput input;
  private final SourceMove move;

  KafkaMover(KafkaInput input, SourceMove move) {
    String timeout = ConsumerConfig.DEFAULT_API_TIMEOUT_MS_CONFIG;
    Object millis = input.settings().getConsumerConfig().getOrDefault(timeout, PATIENCE_MILLIS);
    this.input =
        new KafkaInput(input.settings().withConsumerConfigUpdates(Map.of(timeout, millis)));
    this.move = move;
  }

  /** Returns the positions that the move concerns, as they are after it. */
  Map<TopicPartition, KafkaPosition> move(List<KafkaPosition> saved) {
    List<KafkaPosition> chosen =
        saved.stream()
            .filter(
                each ->
                    move.time() == null
                        ? move.offsets().containsKey(each.partition().toString())
                        : !each.gone())
            .toList();
    List<KafkaPosition> targets = chosen.isEmpty() ? chosen : locate(chosen);
    Map<TopicPartition, KafkaPosition> moved = new HashMap<>();
    for (int i = 0; i < chosen.size(); i++) {
      KafkaPosition target = targets.get(i);
      TopicPartition partition = target.partition();
      var change =
          new SourceMove.Change(
              partition.toString(),
              chosen.get(i).offset(),
              target.offset(),
              !input.isInProcessingTime(partition));
      if (TopicIds.differ(chosen.get(i).topicId(), target.topicId())) {
        move.warn(
            "The topic %s was deleted and made again. The job will read the new one."
                .formatted(partition.topic()));
      }
      move.report(change);
      moved.put(
          partition,
          change.goesBack() && move.rewindsWatermarks()
              ? target.at(target.offset(), START_OF_TIME)
              : target);
    }
    return moved;
  }

  private List<KafkaPosition> locate(List<KafkaPosition> chosen) {
    Instant time = move.time();
    try (KafkaProbe probe =
        new KafkaProbe(input, chosen.stream().map(KafkaPosition::partition).toList())) {
      List<KafkaPosition> targets = new ArrayList<>();
      for (KafkaPosition old : chosen) {
        TopicPartition partition = old.partition();
        long offset =
            time == null ? givenOffsetOf(old) : probe.offsetAt(partition, time.toEpochMilli());
        KafkaPosition target = probe.startAt(partition, offset, old.watermark());
        if (target.offset() != offset) {
          throw new IllegalArgumentException(
              "%s has no offset %d. Give from %d to %d."
                  .formatted(
                      partition, offset, probe.beginningOf(partition), probe.endOf(partition)));
        }
        if (time != null && offset > 0 && offset == probe.beginningOf(partition)) {
          move.warn(
              "%s now begins at offset %d, so records since that time may have been deleted."
                  .formatted(partition, offset));
        }
        targets.add(target);
      }
      return targets;
    } catch (KafkaException e) {
      String problem =
          "Kafka does not answer for these partitions (%s)".formatted(e.getClass().getSimpleName());
      if (time != null) {
        throw new IllegalArgumentException(
            problem
                + ", and only it knows the offsets of a time. Run this where the job runs, or give offsets.",
            e);
      }
      move.warn(problem + ", so the offsets are not checked. The job checks them when it starts.");
      return chosen.stream().map(old -> old.at(givenOffsetOf(old), old.watermark())).toList();
    }
  }

  private long givenOffsetOf(KafkaPosition position) {
    return requireNonNull(move.offsets().get(position.partition().toString()));
  }
}

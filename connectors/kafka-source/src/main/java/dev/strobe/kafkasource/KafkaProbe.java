package dev.strobe.kafkasource;

import static java.util.Objects.requireNonNull;

import dev.strobe.connector.source.InputGaps;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetAndTimestamp;
import org.apache.kafka.common.TopicPartition;
import org.joda.time.Instant;

/**
 * Asks Kafka where some partitions begin and end, with a consumer like the source's own. It caches
 * the answers, so each check needs a new probe.
 */
final class KafkaProbe implements AutoCloseable {
  private static final Duration POLL = Duration.ofMillis(20);
  private static final int MAX_EMPTY_POLLS = 3000;

  private final KafkaInput input;
  private final Consumer<byte[], byte[]> consumer;
  private final TopicIds ids;
  private final Map<TopicPartition, Long> beginnings;
  private final Map<TopicPartition, Long> ends;

  KafkaProbe(KafkaInput input, Collection<TopicPartition> partitions) {
    this.input = input;
    // A fetch at the end of one partition would otherwise delay the fetch from the next.
    this.consumer = input.connectToInspect(Map.of(ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG, 0));
    try {
      this.ids = new TopicIds(consumer);
      consumer.assign(List.copyOf(partitions));
      this.beginnings = consumer.beginningOffsets(partitions);
      this.ends = consumer.endOffsets(partitions);
    } catch (RuntimeException e) {
      consumer.close();
      throw e;
    }
  }

  /** Returns where a job without a checkpoint starts, according to the read's settings. */
  KafkaPosition startBySettings(TopicPartition partition, long watermark) {
    Instant time = input.settings().getStartReadTime();
    if (time == null) {
      return startAt(partition, consumer.position(partition), watermark);
    }
    return startAt(partition, offsetAt(partition, time.getMillis()), watermark);
  }

  /** The offset of the first record at or after the time, or else the partition's end. */
  long offsetAt(TopicPartition partition, long millis) {
    OffsetAndTimestamp found = consumer.offsetsForTimes(Map.of(partition, millis)).get(partition);
    return found == null ? endOf(partition) : found.offset();
  }

  /**
   * Returns where a running job starts a partition that it has not read. A topic that the user has
   * added by name starts as in a new job. Any other partition is read from its beginning, since all
   * its records are new.
   */
  KafkaPosition startLater(TopicPartition partition, Set<String> knownTopics, long watermark) {
    boolean isNew =
        knownTopics.contains(partition.topic())
            || (input.hasPattern() && input.settings().getStartReadTime() == null);
    return isNew
        ? startAt(partition, beginningOf(partition), watermark)
        : startBySettings(partition, watermark);
  }

  /** An offset out of range, such as a group's old one, starts at the beginning and is no gap. */
  KafkaPosition startAt(TopicPartition partition, long offset, long watermark) {
    long beginning = beginningOf(partition);
    long start = offset < beginning || isPastTheEnd(partition, offset) ? beginning : offset;
    return new KafkaPosition(partition, start, watermark, ids.of(partition.topic()), false);
  }

  /**
   * Reports the gaps between the positions and what Kafka holds. Returns the positions with their
   * topics' ids, and moved to the first retained record where a gap is accepted.
   */
  List<KafkaPosition> verify(Collection<KafkaPosition> positions, InputGaps gaps) {
    List<KafkaPosition> verified = new ArrayList<>();
    List<String> lost = new ArrayList<>();
    for (KafkaPosition position : positions) {
      TopicPartition partition = position.partition();
      String id = ids.of(partition.topic());
      long offset = position.offset();
      long beginning = beginningOf(partition);
      int gapsBefore = lost.size();
      if (TopicIds.differ(position.topicId(), id)) {
        lost.add(
            "%s: all from offset %d on. The topic was deleted and made again, or is on another cluster: its id was %s, and is now %s."
                .formatted(partition, offset, position.topicId(), id));
      } else if (offset < beginning) {
        lost.add(
            "%s: offsets %d to %d have been deleted.".formatted(partition, offset, beginning - 1));
      } else if (isPastTheEnd(partition, offset)) {
        lost.add(
            "%s: all from offset %d on. The partition now ends at %d, so it was cut short or made again."
                .formatted(partition, offset, endOf(partition)));
      }
      verified.add(
          new KafkaPosition(
              partition,
              lost.size() > gapsBefore ? beginning : offset,
              position.watermark(),
              id.isEmpty() ? position.topicId() : id,
              false));
    }
    gaps.report(lost);
    return verified;
  }

  long endOf(TopicPartition partition) {
    return requireNonNull(ends.get(partition));
  }

  /**
   * The offset of the last record that a reader will get, or -1 if it gets none. The log may end in
   * transaction markers and aborted records, whose offsets no reader ever reaches.
   */
  long lastOffset(TopicPartition partition, long from) {
    consumer.assign(List.of(partition));
    long end = endOf(partition);
    for (long span = 4; end > from; span *= 8) {
      long tail = Math.max(from, end - span);
      long last = lastOffsetBetween(partition, tail, end);
      if (last >= 0) {
        return last;
      }
      end = tail;
    }
    return -1;
  }

  private long lastOffsetBetween(TopicPartition partition, long from, long to) {
    consumer.seek(partition, from);
    long last = -1;
    int emptyPolls = 0;
    for (long position = from; position < to; ) {
      for (ConsumerRecord<byte[], byte[]> record : consumer.poll(POLL)) {
        last = record.offset() < to ? record.offset() : last;
      }
      long reached = consumer.position(partition);
      emptyPolls = reached > position ? 0 : emptyPolls + 1;
      position = reached;
      if (emptyPolls == MAX_EMPTY_POLLS) {
        throw new IllegalStateException(
            "Kafka has given no records of " + partition + " for a minute");
      }
    }
    return last;
  }

  long beginningOf(TopicPartition partition) {
    return requireNonNull(beginnings.get(partition));
  }

  /** Asks Kafka again to be sure, since the log grows, and an open transaction hides its end. */
  private boolean isPastTheEnd(TopicPartition partition, long offset) {
    List<TopicPartition> only = List.of(partition);
    if (offset <= endOf(partition)
        || offset <= requireNonNull(consumer.endOffsets(only).get(partition))) {
      return false;
    }
    try (Consumer<?, ?> all =
        input.connectToInspect(Map.of(ConsumerConfig.ISOLATION_LEVEL_CONFIG, "read_uncommitted"))) {
      return offset > requireNonNull(all.endOffsets(only).get(partition));
    }
  }

  @Override
  public void close() {
    consumer.close();
  }
}

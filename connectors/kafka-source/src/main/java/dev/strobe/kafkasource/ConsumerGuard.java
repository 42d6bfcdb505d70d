package dev.strobe.kafkasource;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.LogTruncationException;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.PartitionInfo;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * Wraps the consumer of a KafkaIO reader, and stops it at a possible gap. A plain consumer skips
 * deleted records, and reads on in a recreated topic. A guarded consumer returns no more records
 * instead, so that its owner can ask a {@link KafkaProbe} what has happened.
 */
final class ConsumerGuard {
  private static final long STOPPED_POLL_NANOS = 10_000_000;

  /** Offsets that hold no record for this reader, such as those of transaction markers. */
  private record EmptyRange(long from, long to) {}

  final FetchedRecords fetched = new FetchedRecords();

  private final Map<String, String> topicIds = new ConcurrentHashMap<>();
  private final Map<TopicPartition, EmptyRange> afterLastRecord = new ConcurrentHashMap<>();
  private final Map<TopicPartition, Long> truncatedAt = new ConcurrentHashMap<>();
  private final AtomicBoolean movedWithoutRecords = new AtomicBoolean();
  private final boolean keepsUnlisted;
  private volatile boolean stopped;
  private volatile @Nullable Consumer<?, ?> unguarded;

  /** With {@code keepsUnlisted}, the reader is told that all its partitions still exist. */
  ConsumerGuard(boolean keepsUnlisted) {
    this.keepsUnlisted = keepsUnlisted;
  }

  void expect(String topic, String id) {
    if (!id.isEmpty()) {
      topicIds.put(topic, id);
    }
  }

  /** Returns the topic's expected id, or else the first id that the consumer has learned. */
  String idOf(String topic) {
    return topicIds.getOrDefault(topic, "");
  }

  /** Whether the most recent consumer knows the partition. That consumer must not be in use. */
  boolean isListed(TopicPartition partition) {
    List<PartitionInfo> listed = requireNonNull(unguarded).partitionsFor(partition.topic());
    return listed != null
        && listed.stream().anyMatch(info -> info.partition() == partition.partition());
  }

  /** Whether the guard has met a possible gap. Its consumer then returns no more records. */
  boolean hasStopped() {
    return stopped;
  }

  /** Whether a position has moved past offsets without records, since this was last asked. */
  boolean takeMovedWithoutRecords() {
    return movedWithoutRecords.getAndSet(false);
  }

  /**
   * Returns where to resume after all records before the offset have been read. That is past any
   * transaction markers, whose later deletion would look like a gap. If a new leader has truncated
   * the log, it is the offset at which the logs diverge.
   */
  long nextOffset(TopicPartition partition, long offset) {
    EmptyRange empty = afterLastRecord.get(partition);
    long next = empty != null && offset >= empty.from() ? Math.max(offset, empty.to()) : offset;
    return Math.min(next, truncatedAt.getOrDefault(partition, Long.MAX_VALUE));
  }

  @SuppressWarnings("unchecked") // The proxy passes on what a consumer of bytes returns.
  Consumer<byte[], byte[]> connect(KafkaInput input, Map<String, Object> config) {
    Map<String, Object> strict = new HashMap<>(config);
    strict.put(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "none");
    Consumer<byte[], byte[]> consumer = input.connect(strict);
    unguarded = consumer;
    TopicIds ids = new TopicIds(consumer);
    return (Consumer<byte[], byte[]>)
        Proxy.newProxyInstance(
            Consumer.class.getClassLoader(),
            new Class<?>[] {Consumer.class},
            (proxy, method, arguments) -> call(consumer, ids, method, arguments));
  }

  private @Nullable Object call(
      Consumer<byte[], byte[]> consumer, TopicIds ids, Method method, Object[] arguments)
      throws Throwable {
    if (method.getName().equals("poll")) {
      return poll(consumer, ids, method, arguments);
    }
    if (method.getName().equals("partitionsFor") && keepsUnlisted) {
      return consumer.assignment().stream()
          .map(each -> new PartitionInfo(each.topic(), each.partition(), null, null, null))
          .toList();
    }
    if (method.getName().equals("seek") && arguments[1] instanceof Long offset) {
      afterLastRecord.put((TopicPartition) arguments[0], new EmptyRange(offset, offset));
    }
    return invoke(consumer, method, arguments);
  }

  @SuppressWarnings("unchecked") // It is a consumer of bytes.
  private ConsumerRecords<?, ?> poll(
      Consumer<byte[], byte[]> consumer, TopicIds ids, Method method, Object[] arguments)
      throws Throwable {
    if (stopped) {
      LockSupport.parkNanos(STOPPED_POLL_NANOS);
      return ConsumerRecords.empty();
    }
    try {
      var records = (ConsumerRecords<byte[], byte[]>) invoke(consumer, method, arguments);
      if (!hasOtherTopic(ids) && !hasLostId(ids, records)) {
        afterLastRecord.replaceAll((partition, old) -> after(records, consumer, partition, old));
        return fetched.watch(records);
      }
    } catch (OffsetOutOfRangeException e) {
      if (e instanceof LogTruncationException truncation && !hasOtherTopic(ids)) {
        truncation.divergentOffsets().forEach((where, at) -> truncatedAt.put(where, at.offset()));
      }
    } catch (Error e) {
      // KafkaIO reports only exceptions of its polling thread. After an error it reads nothing.
      throw new KafkaException("The consumer has failed", e);
    }
    stopped = true;
    return ConsumerRecords.empty();
  }

  private boolean hasOtherTopic(TopicIds ids) {
    for (TopicPartition partition : afterLastRecord.keySet()) {
      String id = ids.of(partition.topic());
      if (!id.isEmpty() && !id.equals(topicIds.computeIfAbsent(partition.topic(), topic -> id))) {
        return true;
      }
    }
    return false;
  }

  /** A consumer forgets a deleted topic's id, and may then fetch from a new topic of that name. */
  private static boolean hasLostId(TopicIds ids, ConsumerRecords<?, ?> records) {
    return records.partitions().stream().anyMatch(partition -> ids.isForgotten(partition.topic()));
  }

  private EmptyRange after(
      ConsumerRecords<?, ?> records,
      Consumer<?, ?> consumer,
      TopicPartition partition,
      EmptyRange old) {
    List<? extends ConsumerRecord<?, ?>> own = records.records(partition);
    long from = own.isEmpty() ? old.from() : own.get(own.size() - 1).offset() + 1;
    long to = Math.max(from, old.to());
    try {
      to = consumer.position(partition, Duration.ZERO);
    } catch (TimeoutException | OffsetOutOfRangeException e) {
      // The partition has a new leader. The next poll finds the position, or fails.
    }
    if (own.isEmpty() && to > old.to()) {
      movedWithoutRecords.set(true);
    }
    return new EmptyRange(from, to);
  }

  private static Object invoke(Consumer<?, ?> consumer, Method method, Object[] arguments)
      throws Throwable {
    try {
      return method.invoke(consumer, arguments);
    } catch (InvocationTargetException e) {
      throw e.getTargetException();
    }
  }
}

package dev.strobe.kafkasource;

import dev.strobe.connector.source.RawRecord;
import dev.strobe.connector.source.Rejection;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Tells which record one of KafkaIO's readers was at when it threw, since its exceptions do not. A
 * reader is at a record from when it takes it until it asks whether there is another.
 */
final class FetchedRecords {
  private static final int FOLLOWING_NEIGHBORS = 16;

  /** The record that a reader has failed on. */
  record Failed(TopicPartition partition, long offset, Rejection rejection) {}

  // Only the thread that takes the records uses these.
  private @Nullable Cursor current;
  private @Nullable ConsumerRecord<byte[], byte[]> passed;

  /** Returns the same records, in lists that note what is taken. Any thread may call this. */
  @SuppressWarnings("deprecation") // Kafka 3 has no other constructor.
  ConsumerRecords<byte[], byte[]> watch(ConsumerRecords<byte[], byte[]> records) {
    if (records.isEmpty()) {
      // KafkaIO knows a poll that timed out by the identity of its result.
      return records;
    }
    Map<TopicPartition, List<ConsumerRecord<byte[], byte[]>>> watched = new LinkedHashMap<>();
    records.partitions().forEach(each -> watched.put(each, new Watched(records.records(each))));
    return new ConsumerRecords<>(watched);
  }

  /** Notes that the reader has returned its record. It may next fail before it asks for another. */
  void notePassed() {
    Cursor cursor = current;
    if (cursor != null) {
      passed = cursor.records.get(cursor.next - 1);
      current = null;
    }
  }

  /** Notes that the reader has put its record back. */
  void forget() {
    current = null;
  }

  /** Returns null if the reader was between records. */
  @Nullable Failed failedWith(Throwable cause) {
    Cursor cursor = current;
    if (cursor == null) {
      return null;
    }
    current = null;
    List<RawRecord> neighbors = new ArrayList<>();
    if (passed != null) {
      neighbors.add(KafkaParser.rawOf(passed));
    }
    cursor.records.stream()
        .skip(cursor.next)
        .limit(FOLLOWING_NEIGHBORS)
        .forEach(each -> neighbors.add(KafkaParser.rawOf(each)));
    // A deserializer does nothing for a tombstone, so that passes even during an outage.
    ConsumerRecord<byte[], byte[]> record = cursor.records.get(cursor.next - 1);
    neighbors.removeIf(
        each ->
            (each.value() == null && record.value() != null)
                || (each.key() == null && record.key() != null));
    return new Failed(
        new TopicPartition(record.topic(), record.partition()),
        record.offset(),
        new Rejection(KafkaParser.rawOf(record), cause, neighbors));
  }

  private final class Watched extends AbstractList<ConsumerRecord<byte[], byte[]>> {
    private final List<ConsumerRecord<byte[], byte[]>> records;

    Watched(List<ConsumerRecord<byte[], byte[]>> records) {
      this.records = records;
    }

    @Override
    public ConsumerRecord<byte[], byte[]> get(int index) {
      return records.get(index);
    }

    @Override
    public int size() {
      return records.size();
    }

    @Override
    public Iterator<ConsumerRecord<byte[], byte[]>> iterator() {
      return new Cursor(records);
    }
  }

  private final class Cursor implements Iterator<ConsumerRecord<byte[], byte[]>> {
    private final List<ConsumerRecord<byte[], byte[]>> records;
    private int next;

    Cursor(List<ConsumerRecord<byte[], byte[]>> records) {
      this.records = records;
    }

    @Override
    public boolean hasNext() {
      notePassed();
      return next < records.size();
    }

    @Override
    public ConsumerRecord<byte[], byte[]> next() {
      current = this;
      return records.get(next++);
    }
  }
}

package dev.strobe.examples.testing;

import static dev.strobe.examples.testing.SharedKafka.KAFKA;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;

/** A topic of one test's own on the shared broker. */
public record Topic(String name, int partitions) {
  private static final AtomicInteger COUNT = new AtomicInteger();
  private static final Map<String, Object> CONFIG =
      Map.of("bootstrap.servers", KAFKA.bootstrapServers());
  private static final KafkaProducer<String, String> PRODUCER =
      new KafkaProducer<>(CONFIG, new StringSerializer(), new StringSerializer());

  public static Topic create(int partitions) {
    Topic topic = new Topic("topic-" + COUNT.incrementAndGet(), partitions);
    KAFKA.createTopic(topic.name, partitions);
    return topic;
  }

  /** Adds one partition after those that the topic was created with. */
  public void addPartition() {
    try (Admin admin = KAFKA.admin()) {
      admin
          .createPartitions(Map.of(name, NewPartitions.increaseTo(partitions + 1)))
          .all()
          .toCompletionStage()
          .toCompletableFuture()
          .join();
    }
  }

  /** Returns once the broker has the record. */
  public void send(int partition, long timestamp, String value) {
    try {
      PRODUCER.send(new ProducerRecord<>(name, partition, timestamp, "key", value)).get();
    } catch (InterruptedException | ExecutionException e) {
      throw new AssertionError(e);
    }
  }

  /** Every value that is in the topic now. */
  public List<String> values() {
    List<TopicPartition> all =
        IntStream.range(0, partitions).mapToObj(index -> new TopicPartition(name, index)).toList();
    try (var consumer =
        new KafkaConsumer<>(CONFIG, new StringDeserializer(), new StringDeserializer())) {
      consumer.assign(all);
      consumer.seekToBeginning(all);
      Map<TopicPartition, Long> ends = consumer.endOffsets(all);
      List<String> values = new ArrayList<>();
      while (all.stream().anyMatch(part -> consumer.position(part) < ends.get(part))) {
        consumer.poll(Duration.ofMillis(100)).forEach(record -> values.add(record.value()));
      }
      // Not to wait out a fetch that the last poll left open.
      consumer.close(Duration.ZERO);
      return values;
    }
  }

  /** The offsets, by partition, of the consumer group that has this topic's name. */
  public Map<Integer, Long> groupOffsets() {
    try (Admin admin = KAFKA.admin()) {
      Map<Integer, Long> offsets = new HashMap<>();
      admin
          .listConsumerGroupOffsets(name)
          .partitionsToOffsetAndMetadata()
          .toCompletionStage()
          .toCompletableFuture()
          .join()
          .forEach((part, offset) -> offsets.put(part.partition(), offset.offset()));
      return offsets;
    }
  }
}

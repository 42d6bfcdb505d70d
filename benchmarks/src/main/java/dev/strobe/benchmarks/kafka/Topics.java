package dev.strobe.benchmarks.kafka;

import java.io.Serializable;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;

/** The two topics around a job, and plain clients for them, all on Kafka's default settings. */
record Topics(String bootstrapServers, String input, String output) implements Serializable {
  static final int PARTITIONS = 2;

  KafkaProducer<String, byte[]> newProducer() {
    return new KafkaProducer<>(
        Map.<String, Object>of("bootstrap.servers", bootstrapServers),
        new StringSerializer(),
        new ByteArraySerializer());
  }

  /** A consumer of these partitions, from their beginning. */
  KafkaConsumer<String, byte[]> newConsumer(String topic, IntStream partitions) {
    var consumer =
        new KafkaConsumer<>(
            Map.<String, Object>of("bootstrap.servers", bootstrapServers),
            new StringDeserializer(),
            new ByteArrayDeserializer());
    consumer.assign(
        partitions.mapToObj(partition -> new TopicPartition(topic, partition)).toList());
    consumer.seekToBeginning(consumer.assignment());
    return consumer;
  }
}

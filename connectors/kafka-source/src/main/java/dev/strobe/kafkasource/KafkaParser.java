package dev.strobe.kafkasource;

import static java.util.Objects.requireNonNull;

import dev.strobe.connector.source.RawRecord;
import dev.strobe.connector.source.RecordParser;
import dev.strobe.kafkasource.KafkaIoInternals.PrivateField;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.apache.beam.sdk.io.UnboundedSource.UnboundedReader;
import org.apache.beam.sdk.io.kafka.DeserializerProvider;
import org.apache.beam.sdk.io.kafka.KafkaIO;
import org.apache.beam.sdk.io.kafka.KafkaRecord;
import org.apache.beam.sdk.io.kafka.KafkaSourceDescriptor;
import org.apache.beam.sdk.io.kafka.KafkaTimestampType;
import org.apache.beam.sdk.io.kafka.TimestampPolicy;
import org.apache.beam.sdk.io.kafka.TimestampPolicyFactory;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.SerializableFunction;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.TimestampedValue;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.serialization.Deserializer;
import org.joda.time.Instant;

/** Parses raw records with new instances of a read's own deserializers and timestamp policy. */
final class KafkaParser<K, V> implements RecordParser {
  private static final String TOPIC = "topic";
  private static final String PARTITION = "partition";
  private static final String OFFSET = "offset";
  private static final String TIMESTAMP_TYPE = "timestampType";

  private final Deserializer<K> keys;
  private final Deserializer<V> values;
  private final Function<KafkaRecord<K, V>, Instant> timestamps;
  private final Function<KafkaRecord<K, V>, Object> toElement;

  private KafkaParser(
      Map<String, Object> config,
      DeserializerProvider<K> keys,
      DeserializerProvider<V> values,
      Function<KafkaRecord<K, V>, Instant> timestamps,
      Function<KafkaRecord<K, V>, Object> toElement) {
    this.keys = keys.getDeserializer(config, true);
    this.values = values.getDeserializer(config, false);
    this.timestamps = timestamps;
    this.toElement = toElement;
  }

  static <K, V> RecordParser ofDefaultReader(KafkaIO.Read<K, V> settings) {
    return new KafkaParser<>(
        settings.getConsumerConfig(),
        requireNonNull(settings.getKeyDeserializerProvider()),
        requireNonNull(settings.getValueDeserializerProvider()),
        timestampsBy(settings.getTimestampPolicyFactory()),
        record -> record);
  }

  @SuppressWarnings("unchecked") // These are the types of the reader's fields.
  static <K, V> RecordParser ofSplittable(DoFn<?, ?> reader) {
    var policies = (TimestampPolicyFactory<K, V>) PrivateField.TIMESTAMP_POLICIES.orNull(reader);
    return new KafkaParser<>(
        (Map<String, Object>) PrivateField.CONSUMER_CONFIG.of(reader),
        (DeserializerProvider<K>) PrivateField.KEY_DESERIALIZERS.of(reader),
        (DeserializerProvider<V>) PrivateField.VALUE_DESERIALIZERS.of(reader),
        policies == null
            ? ((SerializableFunction<KafkaRecord<K, V>, Instant>)
                    PrivateField.TIMESTAMP_FN.of(reader))
                ::apply
            : timestampsBy(policies),
        record ->
            KV.of(
                KafkaSourceDescriptor.of(partitionOf(record), null, null, null, null, null),
                record));
  }

  static RawRecord rawOf(ConsumerRecord<byte[], byte[]> record) {
    List<RawRecord.Header> headers = new ArrayList<>();
    record.headers().forEach(each -> headers.add(new RawRecord.Header(each.key(), each.value())));
    return new RawRecord(
        KafkaAdapter.describe(record.topic(), record.partition(), record.offset()),
        record.timestamp(),
        Map.of(
            TOPIC, record.topic(),
            PARTITION, Integer.toString(record.partition()),
            OFFSET, Long.toString(record.offset()),
            TIMESTAMP_TYPE, record.timestampType().name()),
        headers,
        record.key(),
        record.value());
  }

  @Override
  public TimestampedValue<?> parse(RawRecord raw) {
    String topic = attribute(raw, TOPIC);
    Headers headers = new RecordHeaders();
    raw.headers().forEach(each -> headers.add(each.name(), each.value()));
    KafkaRecord<K, V> record =
        new KafkaRecord<>(
            topic,
            Integer.parseInt(attribute(raw, PARTITION)),
            Long.parseLong(attribute(raw, OFFSET)),
            raw.timestamp(),
            KafkaTimestampType.valueOf(attribute(raw, TIMESTAMP_TYPE)),
            headers,
            keys.deserialize(topic, headers, raw.key()),
            values.deserialize(topic, headers, raw.value()));
    return TimestampedValue.of(toElement.apply(record), timestamps.apply(record));
  }

  @Override
  public Blame blame(Throwable failure) {
    return KafkaFailures.blame(failure);
  }

  @Override
  public void close() {
    try (keys) {
      values.close();
    }
  }

  private static String attribute(RawRecord raw, String name) {
    return requireNonNull(raw.attributes().get(name), name);
  }

  private static TopicPartition partitionOf(KafkaRecord<?, ?> record) {
    return new TopicPartition(record.getTopic(), record.getPartition());
  }

  /** A policy remembers what it has seen, so each record gets a new one. */
  private static <K, V> Function<KafkaRecord<K, V>, Instant> timestampsBy(
      TimestampPolicyFactory<K, V> policies) {
    return record ->
        policies
            .createTimestampPolicy(partitionOf(record), Optional.empty())
            .getTimestampForRecord(new UnknownBacklog(), record);
  }

  private static final class UnknownBacklog extends TimestampPolicy.PartitionContext {
    @Override
    public long getMessageBacklog() {
      return UnboundedReader.BACKLOG_UNKNOWN;
    }

    @Override
    public Instant getBacklogCheckTime() {
      return Instant.now();
    }
  }
}

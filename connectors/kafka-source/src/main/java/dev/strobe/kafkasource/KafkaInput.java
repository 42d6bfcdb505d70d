package dev.strobe.kafkasource;

import static java.util.Objects.requireNonNullElse;

import dev.strobe.kafkasource.KafkaIoInternals.PrivateField;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.beam.sdk.io.UnboundedSource;
import org.apache.beam.sdk.io.kafka.KafkaIO;
import org.apache.beam.sdk.io.kafka.KafkaSourceDescriptor;
import org.apache.beam.sdk.io.kafka.TimestampPolicyFactory;
import org.apache.beam.sdk.transforms.SerializableFunction;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.common.PartitionInfo;
import org.apache.kafka.common.TopicPartition;
import org.joda.time.Instant;
import org.jspecify.annotations.Nullable;

/** The cluster that a read connects to, and the partitions that it selects there. */
record KafkaInput(KafkaIO.Read<?, ?> settings) {
  /** Returns the input of the default reader's source, or of one of its splits. */
  static KafkaInput of(UnboundedSource<?, ?> source) {
    return new KafkaInput((KafkaIO.Read<?, ?>) PrivateField.SETTINGS.of(source));
  }

  /** Returns the cluster of the splittable reader or of a restriction, with no topics selected. */
  @SuppressWarnings("unchecked") // These are the types of the reader's fields.
  static KafkaInput ofSplittable(Object reader, @Nullable KafkaSourceDescriptor descriptor) {
    Map<String, Object> config =
        new HashMap<>((Map<String, Object>) PrivateField.CONSUMER_CONFIG.of(reader));
    config.remove(ConsumerConfig.KEY_DESERIALIZER_CLASS_CONFIG);
    config.remove(ConsumerConfig.VALUE_DESERIALIZER_CLASS_CONFIG);
    if (descriptor != null
        && PrivateField.SERVERS.orNull(descriptor) instanceof List<?> servers
        && !servers.isEmpty()) {
      config.put(ConsumerConfig.BOOTSTRAP_SERVERS_CONFIG, String.join(",", (List<String>) servers));
    }
    // The reader keeps the consumer factory only inside the lambda that makes its cache.
    Object lambda = PrivateField.MEMOIZED.of(PrivateField.CONSUMERS_SUPPLIER.of(reader));
    Object factory =
        KafkaIoInternals.find(
            lambda,
            "the consumer factory",
            KafkaIoInternals.valuesOf(lambda),
            SerializableFunction.class::isInstance);
    KafkaIO.Read<byte[], byte[]> read =
        KafkaIO.readBytes()
            .withConsumerConfigUpdates(config)
            .withConsumerFactoryFn(
                (SerializableFunction<Map<String, Object>, Consumer<byte[], byte[]>>) factory);
    var policies =
        (TimestampPolicyFactory<byte[], byte[]>) PrivateField.TIMESTAMP_POLICIES.orNull(reader);
    return new KafkaInput(policies == null ? read : read.withTimestampPolicyFactory(policies));
  }

  /** Selects the topics by name, or if there are none, by the pattern. */
  KafkaInput selecting(
      List<String> topics, @Nullable Pattern pattern, @Nullable Instant startTime) {
    KafkaIO.Read<?, ?> read =
        pattern == null || !topics.isEmpty()
            ? settings.withTopics(topics)
            : settings.withTopicPattern(pattern.pattern());

    return new KafkaInput(startTime == null ? read : read.withStartReadTime(startTime));
  }

  /** Whether records are stamped with the time at which they are read, and so cannot be late. */
  boolean isInProcessingTime(TopicPartition partition) {
    return settings.getWatermarkFn() == null
        && settings.getTimestampPolicyFactory().createTimestampPolicy(partition, Optional.empty())
            instanceof TimestampPolicyFactory.ProcessingTimePolicy;
  }

  /** Opens a consumer as the job's own settings say, with its factory and its credentials. */
  Consumer<byte[], byte[]> connect(Map<String, Object> overrides) {
    Map<String, Object> config = new HashMap<>(settings.getConsumerConfig());
    config.putAll(overrides);
    SerializableFunction<Map<String, Object>, Consumer<byte[], byte[]>> factory =
        settings.getConsumerFactoryFn();
    return factory.apply(config);
  }

  /** Opens a consumer that commits no offset and makes no topic. */
  Consumer<byte[], byte[]> connectToInspect(Map<String, Object> overrides) {
    Map<String, Object> all = new HashMap<>(overrides);
    all.put(ConsumerConfig.ENABLE_AUTO_COMMIT_CONFIG, false);
    all.put(ConsumerConfig.ALLOW_AUTO_CREATE_TOPICS_CONFIG, false);
    return connect(all);
  }

  /**
   * Keeps consumers from committing offsets, and returns whether that was possible. The map itself
   * is changed, since KafkaIO's functions have captured it.
   */
  static boolean makePassive(Map<String, Object> config) {
    try {
      config.put(ConsumerConfig.ENABLE_AUTO_COMMIT_CONFIG, false);
      config.put(ConsumerConfig.ALLOW_AUTO_CREATE_TOPICS_CONFIG, false);
      return true;
    } catch (UnsupportedOperationException immutable) {
      return String.valueOf(config.get(ConsumerConfig.ENABLE_AUTO_COMMIT_CONFIG)).equals("false");
    }
  }

  boolean hasPattern() {
    return settings.getTopicPattern() != null;
  }

  /** Whether a partition that does not exist yet may be selected. */
  boolean canGrow() {
    return partitions().isEmpty();
  }

  boolean selects(TopicPartition partition) {
    Pattern pattern = settings.getTopicPattern();
    return topics().contains(partition.topic())
        || partitions().contains(partition)
        || (pattern != null && pattern.matcher(partition.topic()).matches());
  }

  /** Lists the selected partitions. A consumer that was ever assigned any would use its cache. */
  Set<TopicPartition> list(Consumer<?, ?> consumer) {
    Stream<@Nullable List<PartitionInfo>> topics =
        hasPattern()
            ? consumer.listTopics().values().stream()
            : Stream.concat(topics().stream(), partitions().stream().map(TopicPartition::topic))
                .distinct()
                .map(consumer::partitionsFor);
    Set<TopicPartition> listed = new HashSet<>();
    topics
        .flatMap(topic -> topic == null ? Stream.empty() : topic.stream())
        .map(info -> new TopicPartition(info.topic(), info.partition()))
        .filter(this::selects)
        .forEach(listed::add);
    return listed;
  }

  private List<String> topics() {
    return requireNonNullElse(settings.getTopics(), List.of());
  }

  private List<TopicPartition> partitions() {
    return requireNonNullElse(settings.getTopicPartitions(), List.of());
  }
}

package dev.strobe.kafka.internal;

import dev.strobe.connector.NonRetryableException;
import java.io.IOException;
import java.io.Serializable;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.beam.sdk.io.kafka.KafkaIO;
import org.apache.beam.sdk.transforms.SerializableFunction;
import org.apache.beam.vendor.guava.v32_1_2_jre.com.google.common.base.Throwables;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.InvalidRecordException;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.InvalidTimestampException;
import org.apache.kafka.common.errors.InvalidTopicException;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.jspecify.annotations.Nullable;

/** Makes Kafka's clients from the settings of a KafkaIO write. */
record Clients(
    Map<String, Object> config,
    @Nullable SerializableFunction<Map<String, Object>, ? extends Producer<?, ?>> producers)
    implements Serializable {
  /** A batch task sends all its output in one transaction. Brokers allow 15 minutes by default. */
  private static final int TRANSACTION_TIMEOUT_MILLIS = 600_000;

  /** A commit's records come all at once, so larger batches than Kafka's default cost no time. */
  private static final int BATCH_BYTES = 128 * 1024;

  /**
   * A producer backs off once for each coordinator that it has yet to find. Kafka's default would
   * delay a writer's first output by 200 ms.
   */
  private static final long RETRY_BACKOFF_MILLIS = 10;

  private static final List<Class<?>> REFUSALS =
      List.of(
          AuthorizationException.class,
          InvalidTopicException.class,
          InvalidRecordException.class,
          InvalidTimestampException.class);

  static Clients of(KafkaIO.WriteRecords<?, ?> write) {
    return new Clients(new HashMap<>(write.getProducerConfig()), write.getProducerFactoryFn());
  }

  /** A user's own {@code transactional.id} is a prefix, for access rules to match. */
  String transactionalId(String writer) {
    return config.getOrDefault(ProducerConfig.TRANSACTIONAL_ID_CONFIG, "strobe") + "-" + writer;
  }

  int batchBytes() {
    return Integer.parseInt(
        config.getOrDefault(ProducerConfig.BATCH_SIZE_CONFIG, BATCH_BYTES).toString().strip());
  }

  Producer<byte[], byte[]> newProducer(String transactionalId, int batchBytes) {
    Map<String, Object> settings = new HashMap<>(config);
    settings.putIfAbsent(ProducerConfig.TRANSACTION_TIMEOUT_CONFIG, TRANSACTION_TIMEOUT_MILLIS);
    settings.putIfAbsent(ProducerConfig.RETRY_BACKOFF_MS_CONFIG, RETRY_BACKOFF_MILLIS);
    settings.put(ProducerConfig.BATCH_SIZE_CONFIG, batchBytes);
    // Nothing follows a commit's last record, so lingering would only delay it.
    settings.put(ProducerConfig.LINGER_MS_CONFIG, 0);
    settings.put(ProducerConfig.TRANSACTIONAL_ID_CONFIG, transactionalId);
    settings.put(ProducerConfig.ENABLE_IDEMPOTENCE_CONFIG, true);
    settings.put(ProducerConfig.ACKS_CONFIG, "all");
    // KafkaIO's three retries would not outlast a change of leader. delivery.timeout.ms applies.
    settings.put(ProducerConfig.RETRIES_CONFIG, Integer.MAX_VALUE);
    return create(settings, ByteArraySerializer.class);
  }

  /** Returns a producer that must send nothing, and so takes no producer id from the broker. */
  Producer<byte[], byte[]> newIdleProducer() {
    Map<String, Object> settings = new HashMap<>(config);
    settings.remove(ProducerConfig.TRANSACTIONAL_ID_CONFIG);
    settings.put(ProducerConfig.ENABLE_IDEMPOTENCE_CONFIG, false);
    return create(settings, SettingsRecorder.class);
  }

  @SuppressWarnings("unchecked") // The settings make it a producer of bytes.
  private Producer<byte[], byte[]> create(
      Map<String, Object> settings, Class<? extends ByteArraySerializer> serializer) {
    settings.put(ProducerConfig.KEY_SERIALIZER_CLASS_CONFIG, serializer);
    settings.put(ProducerConfig.VALUE_SERIALIZER_CLASS_CONFIG, serializer);
    return producers == null
        ? new KafkaProducer<>(settings)
        : (Producer<byte[], byte[]>) producers.apply(settings);
  }

  /** Returns an admin client with a producer's address and credentials, even from a factory. */
  Admin newAdmin() {
    Map<String, Object> settings =
        producers == null
            ? new HashMap<>(config)
            : SettingsRecorder.during(() -> newIdleProducer().close(Duration.ZERO));
    settings
        .keySet()
        .removeIf(
            name ->
                ProducerConfig.configNames().contains(name)
                    && !AdminClientConfig.configNames().contains(name));
    settings.remove(AdminClientConfig.RETRIES_CONFIG);
    settings.putIfAbsent(AdminClientConfig.RETRY_BACKOFF_MS_CONFIG, RETRY_BACKOFF_MILLIS);
    return Admin.create(settings);
  }

  /**
   * Returns a retryable exception, or throws a non-retryable one if Kafka has refused the write.
   */
  IOException explain(Exception failure) {
    Throwable cause = Throwables.getRootCause(failure);
    String message =
        "Cannot write to %s. Any records that are committed wait in the checkpoint until that is mended. (%s)"
            .formatted(this, cause);
    if (REFUSALS.stream().anyMatch(refusal -> refusal.isInstance(cause))) {
      throw new NonRetryableException(message, failure);
    }
    return new IOException(message, failure);
  }

  /** Leaves out the other settings, which may hold a password. */
  @Override
  public String toString() {
    return "Kafka at " + config.get(ProducerConfig.BOOTSTRAP_SERVERS_CONFIG);
  }
}

package dev.strobe.kafka.internal;

import static java.util.Objects.requireNonNull;

import dev.strobe.execution.operator.LastingFailure;
import dev.strobe.operators.sink.EpochSink;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListConsumerGroupOffsetsOptions;
import org.apache.kafka.clients.consumer.ConsumerGroupMetadata;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.InvalidRecordException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.GroupIdNotFoundException;
import org.apache.kafka.common.errors.InvalidTimestampException;
import org.apache.kafka.common.errors.InvalidTopicException;
import org.apache.kafka.common.errors.RecordTooLargeException;

/**
 * One writer's transactions. Each also commits its epoch's number, as an offset of a consumer group
 * that has the writer's transactional id for its name.
 *
 * <p>No transaction is ever resumed, so none has to outlive a process: a new producer aborts what
 * the old one left open, and sends the records again from the checkpoint.
 */
final class Transactions implements EpochSink.Session<ProducerRecord<byte[], byte[]>> {
  private static final Duration CLOSE_PATIENCE = Duration.ofMillis(1500);
  private static final List<Class<?>> REFUSALS =
      List.of(
          AuthorizationException.class,
          RecordTooLargeException.class,
          InvalidTopicException.class,
          InvalidRecordException.class,
          InvalidTimestampException.class);

  private final Clients clients;
  private final String id;
  private final Producer<byte[], byte[]> producer;

  Transactions(Clients clients, String id) {
    this.clients = clients;
    this.id = id;
    this.producer = clients.newProducer(id);
  }

  /**
   * Fencing comes first, so the number cannot change afterwards unless this producer is fenced too.
   */
  @Override
  public long lastEpoch() throws IOException, InterruptedException {
    Admin admin = clients.newAdmin();
    try {
      producer.initTransactions();
      return admin
          .listConsumerGroupOffsets(id, new ListConsumerGroupOffsetsOptions().requireStable(true))
          .partitionsToOffsetAndMetadata()
          .get()
          .values()
          .stream()
          .filter(Objects::nonNull)
          .mapToLong(OffsetAndMetadata::offset)
          .max()
          .orElse(0);
    } catch (KafkaException | ExecutionException e) {
      if (e.getCause() instanceof GroupIdNotFoundException) {
        return 0;
      }
      throw explain(e);
    } finally {
      admin.close(Duration.ZERO);
    }
  }

  @Override
  public void deliver(EpochSink.Delivery<ProducerRecord<byte[], byte[]>> delivery)
      throws IOException, InterruptedException {
    try {
      producer.beginTransaction();
      String topic = null;
      for (ProducerRecord<byte[], byte[]> record : delivery.elements()) {
        // Most failures fail the commit too. One that is thrown at once must not be repeated for
        // each record.
        Future<?> sent = producer.send(record);
        if (sent.isDone()) {
          sent.get();
        }
        topic = record.topic();
      }
      // A request that is queued when the producer learns of being fenced is never answered.
      producer.flush();
      producer.sendOffsetsToTransaction(
          Map.of(
              new TopicPartition(requireNonNull(topic), 0),
              new OffsetAndMetadata(delivery.epoch())),
          new ConsumerGroupMetadata(id));
      producer.commitTransaction();
    } catch (KafkaException | ExecutionException e) {
      throw explain(e);
    }
  }

  private IOException explain(Exception failure) {
    Throwable cause = failure;
    while (cause.getCause() != null) {
      cause = cause.getCause();
    }
    String message =
        "Cannot write to Kafka at %s. The records wait in the checkpoint until that is mended. (%s)"
            .formatted(clients.servers(), cause);
    Class<?> type = cause.getClass();
    if (REFUSALS.stream().anyMatch(refusal -> refusal.isAssignableFrom(type))) {
      throw new LastingFailure(message, failure);
    }
    return new IOException(message, failure);
  }

  /** This aborts an open transaction, which would hold up every read-committed consumer. */
  @Override
  public void close() {
    producer.close(CLOSE_PATIENCE);
  }
}

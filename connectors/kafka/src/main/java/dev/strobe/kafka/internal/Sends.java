package dev.strobe.kafka.internal;

import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.Metric;
import org.jspecify.annotations.Nullable;

/**
 * The records of one transaction, until the broker has answered for all. If a batch is too large
 * for its topic, the producer splits it into batches of {@code batch.size}, which may be the same
 * batch again, for ever. So this counts the splits as it waits, where {@code flush()} would never
 * return.
 */
final class Sends implements Callback {
  /** A few splits are normal while the producer learns how well the records compress. */
  private static final int MAX_SPLITS = 20;

  private static final int RECORDS_PER_CHECK = 1024;
  private static final long CHECK_MILLIS = 20;

  private final Producer<byte[], byte[]> producer;
  private final @Nullable Metric splits;
  private final double splitsBefore;
  private final Set<String> topics = new TreeSet<>();
  private final Semaphore answers = new Semaphore(0);
  private volatile @Nullable Exception failure;

  Sends(Producer<byte[], byte[]> producer) {
    this.producer = producer;
    this.splits =
        producer.metrics().values().stream()
            .filter(metric -> metric.metricName().name().equals("batch-split-total"))
            .findAny()
            .orElse(null);
    this.splitsBefore = splitsSoFar();
  }

  /** Returns false if it has given up, because the batches are too large. */
  boolean sendAll(Iterable<ProducerRecord<byte[], byte[]>> records)
      throws ExecutionException, InterruptedException {
    long sent = 0;
    int unanswered = 0;
    for (ProducerRecord<byte[], byte[]> record : records) {
      topics.add(record.topic());
      var unused = producer.send(record, this);
      throwAnyFailure();
      unanswered++;
      if (++sent % RECORDS_PER_CHECK == 0) {
        unanswered -= answers.drainPermits();
        if (keepSplitting()) {
          return false;
        }
      }
    }
    while (!answers.tryAcquire(unanswered, CHECK_MILLIS, TimeUnit.MILLISECONDS)) {
      throwAnyFailure();
      if (keepSplitting()) {
        return false;
      }
    }
    throwAnyFailure();
    return true;
  }

  Set<String> topics() {
    return topics;
  }

  boolean keepSplitting() {
    return splitsSoFar() - splitsBefore > MAX_SPLITS;
  }

  @Override
  public void onCompletion(RecordMetadata metadata, @Nullable Exception exception) {
    if (exception != null && failure == null) {
      failure = exception;
    }
    answers.release();
  }

  private void throwAnyFailure() throws ExecutionException {
    if (failure != null) {
      throw new ExecutionException(failure);
    }
  }

  private double splitsSoFar() {
    return splits == null ? 0 : ((Number) splits.metricValue()).doubleValue();
  }
}

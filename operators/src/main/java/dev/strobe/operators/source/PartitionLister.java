package dev.strobe.operators.source;

import dev.strobe.execution.operator.Clock;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Executor;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Lists a source's partitions on a lent thread: every few seconds, and sooner on request. The tasks
 * of a process share one, so their number adds no load on the brokers.
 */
final class PartitionLister implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(PartitionLister.class);
  private static final long SHORTEST_PAUSE_MILLIS = 25;
  private static final long LONGEST_PAUSE_MILLIS = 5000;
  private static final long PAUSE_AFTER_FAILURE_MILLIS = 1000;

  /** A pause is this many times as long as a listing, which is costly on a large cluster. */
  private static final int PAUSE_FACTOR = 10;

  /** Equal listings in a row have the very same set. */
  record Listing(long number, Set<TopicPartition> partitions) {}

  private final KafkaInput input;
  private final Clock clock;
  private final Consumer<?, ?> consumer;
  private Listing latest = new Listing(0, Set.of());
  private long begun;
  private long wanted;
  private boolean running;
  private boolean closed;
  private long lastDuration;
  private long allowedAt = Long.MIN_VALUE;
  private long dueAt = Long.MIN_VALUE;

  PartitionLister(KafkaInput input, Clock clock) {
    this.input = input;
    this.clock = clock;
    this.consumer = input.connectToInspect(Map.of());
  }

  /** Asks for a listing that begins after this call, and returns its number. */
  synchronized long request() {
    wanted = begun + 1;
    return wanted;
  }

  /** Returns the latest listing, and begins the next if it is time. It does not block. */
  synchronized Listing poll(Executor threads) {
    if (!running && !closed && clock.ticks() >= (wanted > latest.number() ? allowedAt : dueAt)) {
      long number = ++begun;
      threads.execute(() -> list(number));
      running = true;
    }
    return latest;
  }

  private void list(long number) {
    long startedAt = clock.ticks();
    Set<TopicPartition> partitions = null;
    try {
      partitions = input.list(consumer);
    } catch (RuntimeException e) {
      if (!isClosed() && !Thread.currentThread().isInterrupted()) {
        LOG.warn("Cannot list Kafka's partitions, and will try again: {}", e.toString());
      }
    } finally {
      if (finish(number, partitions, clock.ticks() - startedAt)) {
        consumer.close();
      }
    }
  }

  /** Returns whether the consumer is to be closed. */
  private synchronized boolean finish(
      long number, @Nullable Set<TopicPartition> partitions, long duration) {
    // One slow listing, as the first always is, says little about the next.
    long pause = Math.max(SHORTEST_PAUSE_MILLIS, PAUSE_FACTOR * Math.min(duration, lastDuration));
    lastDuration = duration;
    if (partitions == null) {
      pause = PAUSE_AFTER_FAILURE_MILLIS;
    } else {
      boolean same = latest.number() > 0 && partitions.equals(latest.partitions());
      latest = new Listing(number, same ? latest.partitions() : partitions);
    }
    allowedAt = clock.ticks() + Math.min(pause, LONGEST_PAUSE_MILLIS);
    dueAt = clock.ticks() + LONGEST_PAUSE_MILLIS;
    running = false;
    return closed;
  }

  private synchronized boolean isClosed() {
    return closed;
  }

  @Override
  public synchronized void close() {
    closed = true;
    if (running) {
      consumer.wakeup();
    } else {
      consumer.close();
    }
  }
}

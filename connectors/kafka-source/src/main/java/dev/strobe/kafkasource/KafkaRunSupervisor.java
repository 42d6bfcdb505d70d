package dev.strobe.kafkasource;

import dev.strobe.connector.source.InputGaps;
import dev.strobe.connector.source.RecordParser;
import dev.strobe.connector.source.splittable.RunSupervisor;
import dev.strobe.kafkasource.KafkaIoInternals.PrivateField;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.beam.sdk.io.kafka.KafkaRecord;
import org.apache.beam.sdk.io.kafka.KafkaSourceDescriptor;
import org.apache.beam.sdk.io.range.OffsetRange;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.vendor.guava.v32_1_2_jre.com.google.common.cache.CacheBuilder;
import org.apache.beam.vendor.guava.v32_1_2_jre.com.google.common.cache.CacheLoader;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Gives KafkaIO's splittable reader guarded consumers. A restriction's note is its topic's id. */
final class KafkaRunSupervisor implements RunSupervisor {
  private static final long UNLISTED_PAUSE_MILLIS = 200;

  private final InputGaps gaps;

  /** The connections that no run is using. */
  private final Map<KafkaSourceDescriptor, Connection> idle = new HashMap<>();

  private boolean closed;

  KafkaRunSupervisor(InputGaps gaps) {
    this.gaps = gaps;
  }

  @Override
  public void supervise(Run run) {
    KafkaSourceDescriptor descriptor = (KafkaSourceDescriptor) run.element();
    Connection known = take(descriptor);
    Connection connection = known == null ? new Connection(run.fn(), descriptor) : known;
    boolean reusable = false;
    try {
      reusable = connection.supervise(run);
    } finally {
      if (!reusable || !keep(descriptor, connection)) {
        connection.consumer.close();
      }
    }
  }

  /** A restriction may start at the topic's present end, so its start must be committed first. */
  @Override
  public boolean awaitsFirstCommit() {
    return true;
  }

  @Override
  public Optional<RecordParser> newParser(DoFn<?, ?> fn) {
    return Optional.of(KafkaParser.ofSplittable(fn));
  }

  @Override
  public @Nullable String positionOf(Object output) {
    return output instanceof KV<?, ?> pair && pair.getValue() instanceof KafkaRecord<?, ?> record
        ? KafkaAdapter.describe(record.getTopic(), record.getPartition(), record.getOffset())
        : null;
  }

  private synchronized @Nullable Connection take(KafkaSourceDescriptor descriptor) {
    return idle.remove(descriptor);
  }

  private synchronized boolean keep(KafkaSourceDescriptor descriptor, Connection connection) {
    return !closed && idle.putIfAbsent(descriptor, connection) == null;
  }

  @Override
  public synchronized void close() {
    closed = true;
    idle.values().forEach(connection -> connection.consumer.close());
    idle.clear();
  }

  private static OffsetRange rangeOf(Run run) {
    return (OffsetRange) run.restriction();
  }

  private static void move(Run run, long offset) {
    long end = rangeOf(run).getTo();
    run.setRestriction(new OffsetRange(Math.min(offset, end), end));
  }

  /** The consumers of one restriction. */
  private final class Connection {
    private final TopicPartition partition;
    private final KafkaInput input;
    private final ConsumerGuard guard = new ConsumerGuard(true);
    private final Consumer<byte[], byte[]> consumer;
    private final UnlistedPartitions unlisted = new UnlistedPartitions();
    private boolean verified;

    Connection(DoFn<?, ?> fn, KafkaSourceDescriptor descriptor) {
      this.partition = descriptor.getTopicPartition();
      this.input = KafkaInput.ofSplittable(fn, descriptor);
      this.consumer =
          guard.connect(input, Map.of(ConsumerConfig.ALLOW_AUTO_CREATE_TOPICS_CONFIG, false));
      consumer.assign(List.of(partition));
    }

    /** Returns whether the restriction's next run can use this connection. */
    boolean supervise(Run run) {
      long now = run.startMillis();
      unlisted.update(guard.isListed(partition) ? List.of() : List.of(partition), now);
      if (!unlisted.isEmpty()) {
        List<TopicPartition> gone = unlisted.takeGone(now);
        gaps.report(UnlistedPartitions.describe(gone));
        if (gone.isEmpty()) {
          run.resumeAt(now + UNLISTED_PAUSE_MILLIS);
        } else {
          run.drop();
        }
        return gone.isEmpty();
      }
      String storedId = run.note();
      if (!verified) {
        verify(run);
        verified = true;
      }
      if (!run.note().equals(storedId)) {
        // A note is saved only when its run ends, so end this run now, before a read can block.
        return true;
      }
      PrivateField.CONSUMERS.set(
          run.fn(), CacheBuilder.newBuilder().build(CacheLoader.from(() -> consumer)));
      boolean remains = process(run);
      boolean hasStopped = guard.hasStopped();
      if (remains && hasStopped) {
        move(run, guard.nextOffset(partition, rangeOf(run).getFrom()));
      }
      return remains && !hasStopped;
    }

    private boolean process(Run run) {
      try {
        boolean remains = run.process();
        // A run that is cut has taken a record, and leaves it to the next.
        guard.fetched.forget();
        return remains;
      } catch (RuntimeException | StackOverflowError e) {
        FetchedRecords.Failed failed = guard.fetched.failedWith(e);
        // A record that was not claimed belongs to whatever follows the restriction.
        if (failed == null || failed.offset() >= rangeOf(run).getTo()) {
          throw e;
        }
        run.reject(failed.rejection());
        move(run, failed.offset() + 1);
        return true;
      }
    }

    private void verify(Run run) {
      KafkaPosition position =
          new KafkaPosition(partition, rangeOf(run).getFrom(), 0, run.note(), false);
      try (KafkaProbe probe = new KafkaProbe(input, List.of(partition))) {
        position = probe.verify(List.of(position), gaps).get(0);
      }
      guard.expect(partition.topic(), position.topicId());
      move(run, position.offset());
      run.setNote(position.topicId());
    }
  }
}

package dev.strobe.operators.source;

import static java.util.Objects.requireNonNull;

import dev.strobe.operators.splittable.Residual;
import dev.strobe.operators.splittable.RunSupervisor;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Function;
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

/**
 * Gives KafkaIO's splittable reader guarded consumers, and restrictions for new partitions.
 *
 * <pre>
 * a residual's note: the topic's id, and then for the read's first partition, which looks out for
 *   new ones, each partition that has a restriction; all separated by commas
 * </pre>
 */
final class KafkaRunSupervisor implements RunSupervisor {
  private static final long LISTING_MILLIS = 5000;
  private static final long UNLISTED_PAUSE_MILLIS = 200;

  private static final Comparator<TopicPartition> BY_NAME =
      Comparator.comparing(TopicPartition::topic).thenComparing(TopicPartition::partition);

  private final KafkaRestrictions spec;

  /** Those that no run is using. */
  private final Map<KafkaSourceDescriptor, Connection> idle = new HashMap<>();

  private boolean closed;

  KafkaRunSupervisor(KafkaRestrictions spec) {
    this.spec = spec;
  }

  @Override
  public <InputT> Outcome<InputT> run(
      DoFn<InputT, ?> fn,
      Residual<InputT> residual,
      long nowMillis,
      Function<Residual<InputT>, @Nullable Residual<InputT>> run) {
    KafkaSourceDescriptor descriptor = (KafkaSourceDescriptor) residual.work().getValue().getKey();
    Connection known = take(descriptor);
    Connection connection = known == null ? new Connection(fn, descriptor) : known;
    boolean goesOn = false;
    try {
      Outcome<InputT> outcome = connection.run(fn, residual, nowMillis, run);
      goesOn = outcome.rest() != null && !connection.hasStopped;
      return outcome;
    } finally {
      if (!goesOn || !keep(descriptor, connection)) {
        connection.close();
      }
    }
  }

  /** A restriction may start at the topic's end. */
  @Override
  public boolean awaitsFirstCommit() {
    return true;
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
    idle.values().forEach(Connection::close);
    idle.clear();
  }

  private static OffsetRange rangeOf(Residual<?> residual) {
    return (OffsetRange) residual.work().getValue().getValue().getKey();
  }

  private static <InputT> Residual<InputT> movedTo(Residual<InputT> residual, long offset) {
    long end = rangeOf(residual).getTo();
    return residual.withRestriction(new OffsetRange(Math.min(offset, end), end));
  }

  /** The consumers of one restriction. */
  private final class Connection {
    private final TopicPartition partition;
    private final KafkaInput input;
    private final ConsumerGuard guard = new ConsumerGuard(true);
    private final Consumer<byte[], byte[]> consumer;
    private @Nullable Consumer<?, ?> lister;
    private boolean verified;
    private boolean hasStopped;
    private long unlistedSince = Long.MAX_VALUE;
    private long nextListingAt = Long.MIN_VALUE;

    Connection(DoFn<?, ?> fn, KafkaSourceDescriptor descriptor) {
      this.partition = descriptor.getTopicPartition();
      this.input = KafkaInput.ofSplittable(fn, descriptor, spec.selection());
      this.consumer =
          guard.connect(input, Map.of(ConsumerConfig.ALLOW_AUTO_CREATE_TOPICS_CONFIG, false));
      consumer.assign(List.of(partition));
    }

    <InputT> Outcome<InputT> run(
        DoFn<InputT, ?> fn,
        Residual<InputT> stored,
        long now,
        Function<Residual<InputT>, @Nullable Residual<InputT>> run) {
      if (!guard.isListed(partition)) {
        return Outcome.of(awaitListing(stored, now));
      }
      unlistedSince = Long.MAX_VALUE;
      Residual<InputT> residual = verified ? stored : verify(stored);
      verified = true;
      if (residual.note().contains(",") && now >= nextListingAt && !residual.truncated()) {
        nextListingAt = now + LISTING_MILLIS;
        Outcome<InputT> grown = addNewPartitions(residual);
        if (!grown.added().isEmpty()) {
          return grown;
        }
      }
      if (!residual.note().equals(stored.note())) {
        // Only a run that has ended has its residual saved, and this one may well block first.
        return Outcome.of(residual);
      }
      Internals.setField(
          fn,
          "pollConsumerCache",
          CacheBuilder.newBuilder().build(CacheLoader.from(() -> consumer)));
      Residual<InputT> rest = run.apply(residual);
      hasStopped = guard.hasStopped();
      return Outcome.of(
          rest == null || !hasStopped
              ? rest
              : movedTo(rest, guard.nextOffset(partition, rangeOf(rest).getFrom())));
    }

    private <InputT> @Nullable Residual<InputT> awaitListing(Residual<InputT> residual, long now) {
      unlistedSince = Math.min(unlistedSince, now);
      if (now - unlistedSince < PartitionWatch.UNLISTED_MILLIS) {
        return residual.resumingAt(now + UNLISTED_PAUSE_MILLIS);
      }
      spec.gaps().report(List.of(PartitionWatch.describeMissing(partition)));
      return null;
    }

    private <InputT> Residual<InputT> verify(Residual<InputT> residual) {
      String id = residual.note().split(",", -1)[0];
      KafkaPosition position =
          new KafkaPosition(partition, rangeOf(residual).getFrom(), 0, id.strip(), false);
      try (KafkaProbe probe = new KafkaProbe(input, List.of(partition))) {
        position = probe.verify(List.of(position), spec.gaps()).get(0);
      }
      guard.expect(partition.topic(), position.topicId());
      String known =
          residual.note().isEmpty() ? firstListing() : residual.note().substring(id.length());
      return movedTo(residual, position.offset()).withNote(noteOf(position) + known);
    }

    /** Empty unless this is the partition that looks out for new ones. */
    private String firstListing() {
      if (spec.selection() == null) {
        return "";
      }
      SortedSet<TopicPartition> listed = list();
      if (!listed.isEmpty() && listed.first().equals(partition)) {
        return namesOf(listed);
      }
      closeLister();
      return "";
    }

    private <InputT> Outcome<InputT> addNewPartitions(Residual<InputT> residual) {
      Set<String> known = Set.copyOf(List.of(residual.note().split(",", -1)));
      SortedSet<TopicPartition> found = list();
      found.removeIf(each -> known.contains(each.toString()));
      if (found.isEmpty()) {
        return Outcome.of(residual);
      }
      List<Residual<InputT>> added = new ArrayList<>();
      try (KafkaProbe probe = new KafkaProbe(input, found)) {
        found.forEach(each -> added.add(sibling(residual, probe.startAt(each, 0, 0))));
      }
      return new Outcome<>(residual.withNote(residual.note() + namesOf(found)), added);
    }

    @SuppressWarnings("unchecked") // The reader's elements are descriptors.
    private <InputT> Residual<InputT> sibling(Residual<InputT> residual, KafkaPosition start) {
      InputT descriptor =
          (InputT) KafkaSourceDescriptor.of(start.partition(), null, null, null, null, null);
      Object estimatorState = residual.work().getValue().getValue().getValue();
      KV<Object, Object> position =
          KV.of(new OffsetRange(start.offset(), Long.MAX_VALUE), estimatorState);
      return new Residual<>(
          residual.work().withValue(KV.of(descriptor, position)),
          residual.watermark(),
          0,
          false,
          noteOf(start));
    }

    private SortedSet<TopicPartition> list() {
      if (lister == null) {
        lister = input.connectToInspect(Map.of());
      }
      SortedSet<TopicPartition> sorted = new TreeSet<>(BY_NAME);
      sorted.addAll(input.list(requireNonNull(lister)));
      return sorted;
    }

    private void closeLister() {
      if (lister != null) {
        lister.close();
        lister = null;
      }
    }

    void close() {
      try {
        closeLister();
      } finally {
        consumer.close();
      }
    }
  }

  /** A space stands for an unknown id, since only a restriction that never ran has no note. */
  private static String noteOf(KafkaPosition position) {
    return position.topicId().isEmpty() ? " " : position.topicId();
  }

  private static String namesOf(Set<TopicPartition> partitions) {
    StringBuilder names = new StringBuilder();
    partitions.forEach(each -> names.append(',').append(each));
    return names.toString();
  }
}

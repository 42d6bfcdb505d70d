package dev.strobe.kafkasource;

import dev.strobe.connector.source.InputGaps;
import dev.strobe.connector.source.splittable.InputFinder;
import dev.strobe.kafkasource.KafkaIoInternals.PrivateClass;
import dev.strobe.kafkasource.KafkaIoInternals.PrivateField;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.beam.sdk.io.kafka.KafkaSourceDescriptor;
import org.apache.beam.sdk.io.range.OffsetRange;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.windowing.BoundedWindow;
import org.apache.kafka.common.TopicPartition;
import org.joda.time.Instant;
import org.jspecify.annotations.Nullable;

/** Finds new partitions, of the named topics or else of the pattern, for the splittable reader. */
record PartitionFinder(
    List<String> topics, @Nullable Pattern pattern, @Nullable Instant startTime, InputGaps gaps)
    implements InputFinder {
  private static final long START_OF_TIME = BoundedWindow.TIMESTAMP_MIN_VALUE.getMillis();
  private static final long END_OF_TIME = BoundedWindow.TIMESTAMP_MAX_VALUE.getMillis();

  /** Returns empty unless KafkaIO lists whole topics. The user may name the partitions instead. */
  static Optional<InputFinder> of(List<DoFn<?, ?>> upstream, InputGaps gaps) {
    Object lister = upstream.isEmpty() ? null : listerIn(upstream);
    if (lister == null) {
      return Optional.empty();
    }
    Collection<?> topics = (Collection<?>) PrivateField.TOPICS.of(lister);
    return Optional.of(
        new PartitionFinder(
            topics.stream().map(String.class::cast).toList(),
            (Pattern) PrivateField.TOPIC_PATTERN.orNull(lister),
            (Instant) PrivateField.START_TIME.orNull(upstream.get(0)),
            gaps));
  }

  private static @Nullable Object listerIn(List<DoFn<?, ?>> upstream) {
    DoFn<?, ?> producer = upstream.get(0);
    if (PrivateClass.CONVERT_FN.isClassOf(producer)) {
      // Watch's DoFn holds the transform, which holds a wrapper of the function.
      Stream<Object> within =
          upstream.stream()
              .flatMap(KafkaIoInternals::valuesOf)
              .flatMap(KafkaIoInternals::valuesOf)
              .flatMap(KafkaIoInternals::valuesOf);
      return KafkaIoInternals.find(
          producer, PrivateClass.POLL_FN.className, within, PrivateClass.POLL_FN::isClassOf);
    }
    return PrivateClass.LIST_FN.isClassOf(producer)
            && ((List<?>) PrivateField.PARTITIONS.of(producer)).isEmpty()
        ? producer
        : null;
  }

  @Override
  public String nameOf(Object element) {
    return ((KafkaSourceDescriptor) element).getTopicPartition().toString();
  }

  @Override
  public boolean selects(Object element) {
    String topic = ((KafkaSourceDescriptor) element).getTopicPartition().topic();
    return topics.isEmpty()
        ? pattern == null || pattern.matcher(topic).matches()
        : topics.contains(topic);
  }

  @Override
  public Search open(DoFn<?, ?> fn, Context context) {
    return new PartitionSearch(
        KafkaInput.ofSplittable(fn, null).selecting(topics, pattern, startTime), gaps, context);
  }

  private static final class PartitionSearch implements Search, PartitionWatcher.Owner {
    private final KafkaInput input;
    private final Context context;
    private final PartitionLister lister;
    private final PartitionWatcher watcher;
    private boolean mayBeLate = true;

    PartitionSearch(KafkaInput input, InputGaps gaps, Context context) {
      this.input = input;
      this.context = context;
      this.lister = new PartitionLister(input, context::ticks);
      this.watcher = new PartitionWatcher(input, gaps, lister, context, this, context.watermark());
    }

    @Override
    public long poll(long reached) {
      boolean awaitsListing = mayBeLate || reached == END_OF_TIME;
      watcher.update(awaitsListing ? reached : START_OF_TIME);
      return awaitsListing ? watcher.watermark() : reached;
    }

    @Override
    public void recheck() {
      watcher.offerAgain();
    }

    @Override
    public boolean adopt(Set<TopicPartition> listed) {
      mayBeLate = listed.isEmpty() || !input.isInProcessingTime(listed.iterator().next());
      Map<Boolean, List<TopicPartition>> byKnown =
          listed.stream()
              .collect(Collectors.partitioningBy(each -> context.isKnown(each.toString())));
      List<TopicPartition> added = byKnown.getOrDefault(false, List.of());
      if (added.isEmpty()) {
        return false;
      }
      Set<String> knownTopics =
          byKnown.getOrDefault(true, List.of()).stream()
              .map(TopicPartition::topic)
              .collect(Collectors.toSet());
      try (KafkaProbe probe = new KafkaProbe(input, added)) {
        for (TopicPartition partition : added) {
          KafkaPosition position =
              input.settings().getStartReadTime() == null
                  ? probe.startAt(partition, 0, 0)
                  : probe.startLater(partition, knownTopics, 0);
          context.start(
              KafkaSourceDescriptor.of(partition, null, null, null, null, null),
              new OffsetRange(position.offset(), Long.MAX_VALUE),
              position.topicId());
        }
      }
      return true;
    }

    @Override
    public void close() {
      lister.close();
    }
  }
}

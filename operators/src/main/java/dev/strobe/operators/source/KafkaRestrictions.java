package dev.strobe.operators.source;

import static java.util.Objects.requireNonNull;

import dev.strobe.operators.splittable.RunSupervisor;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.beam.sdk.transforms.DoFn;
import org.jspecify.annotations.Nullable;

/**
 * Makes the supervisors of KafkaIO's splittable reader. It loads none of Kafka's classes until one
 * is needed, since a job may be without them.
 *
 * @param selection the topics whose new partitions are to be read, if no other step finds them
 */
public record KafkaRestrictions(InputGaps gaps, @Nullable Selection selection)
    implements RunSupervisor.Factory {
  private static final String KAFKA = "org.apache.beam.sdk.io.kafka.";

  /** Topics by name, or if there are none, by the pattern. */
  public record Selection(List<String> topics, @Nullable Pattern pattern) implements Serializable {}

  public static boolean reads(DoFn<?, ?> fn) {
    return fn.getClass().getName().startsWith(KAFKA + "ReadFromKafkaDoFn$");
  }

  /**
   * For a reader that never ends.
   *
   * @param feeder the DoFn that names its partitions, if one does
   * @throws UnsupportedOperationException if it would skip the first records of new partitions
   */
  public static KafkaRestrictions forUnbounded(
      DoFn<?, ?> reader, @Nullable DoFn<?, ?> feeder, InputGaps gaps) {
    if (feeder != null && is(feeder, "WatchForKafkaTopicPartitions$ConvertToDescriptor")) {
      Map<?, ?> config = Internals.field(reader, "consumerConfig", Map.class);
      if (Internals.nullableField(feeder, "startReadTime") == null
          && !"earliest".equalsIgnoreCase(String.valueOf(config.get("auto.offset.reset")))) {
        throw new UnsupportedOperationException(
            "\"%s\" uses withDynamicRead, which would skip what a new partition gets before it is found. Set auto.offset.reset to earliest. A new job can instead leave withDynamicRead out, since new partitions are read without it."
                .formatted(gaps.transform()));
      }
    }
    if (feeder == null
        || !is(feeder, "KafkaIO$Read$GenerateKafkaSourceDescriptor")
        || !Internals.field(feeder, "topicPartitions", List.class).isEmpty()) {
      return new KafkaRestrictions(gaps, null);
    }
    List<?> topics = (List<?>) requireNonNull(Internals.nullableField(feeder, "topics"));
    return new KafkaRestrictions(
        gaps,
        new Selection(
            topics.stream().map(String.class::cast).toList(),
            (Pattern) Internals.nullableField(feeder, "topicPattern")));
  }

  @Override
  public RunSupervisor create() {
    return new KafkaRunSupervisor(this);
  }

  private static boolean is(DoFn<?, ?> fn, String className) {
    return fn.getClass().getName().equals(KAFKA + className);
  }
}

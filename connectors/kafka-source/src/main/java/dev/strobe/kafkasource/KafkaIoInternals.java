package dev.strobe.kafkasource;

import static java.util.Objects.requireNonNull;

import dev.strobe.connector.FieldAccess;
import dev.strobe.connector.Reflection;
import java.lang.reflect.Field;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * All that Strobe assumes of KafkaIO's private classes and members. {@code KafkaIoInternalsTest}
 * checks each against the Beam on the class path. A missing member is an error, and never ignored.
 */
final class KafkaIoInternals {
  static final String PACKAGE = "org.apache.beam.sdk.io.kafka.";

  private static final String VIA_SDF = "KafkaIO.Read.ReadFromKafkaViaSDF/";

  /** How the name of the default reader's transform ends. */
  static final String SOURCE_NAME =
      "KafkaIO.Read.ReadFromKafkaViaUnbounded/Read(KafkaUnboundedSource)";

  /** How the name of the splittable reader's transform ends. */
  static final String SPLITTABLE_NAME =
      VIA_SDF + "KafkaIO.ReadSourceDescriptors/ParMultiDo(Unbounded)";

  /** The same for the steps that commit the splittable reader's offsets to a consumer group. */
  static final List<String> COMPANION_NAMES =
      Stream.of(
              "ParDo(MaxOffset)/ParMultiDo(MaxOffset)",
              "Combine.perKey(MaxLong)",
              "ParDo(CommitOffset)/ParMultiDo(CommitOffset)")
          .map(name -> VIA_SDF + "KafkaIO.ReadSourceDescriptors/KafkaCommitOffset/" + name)
          .toList();

  private static final FieldAccess FIELDS = FieldAccess.DEFAULT;

  /** A class that Strobe knows by its name. */
  enum PrivateClass {
    SOURCE(PACKAGE + "KafkaUnboundedSource"),
    READER(PACKAGE + "KafkaUnboundedReader"),
    PARTITION_STATE(PACKAGE + "KafkaUnboundedReader$PartitionState"),
    BOUNDED_READER(PACKAGE + "ReadFromKafkaDoFn$Bounded"),
    UNBOUNDED_READER(PACKAGE + "ReadFromKafkaDoFn$Unbounded"),
    DESCRIPTOR(PACKAGE + "AutoValue_KafkaSourceDescriptor"),
    /** Lists the partitions once, when the job first starts. */
    LIST_FN(PACKAGE + "KafkaIO$Read$GenerateKafkaSourceDescriptor"),
    /** Lists the partitions repeatedly, for a dynamic read. */
    POLL_FN(PACKAGE + "WatchForKafkaTopicPartitions$WatchPartitionFn"),
    /** Makes descriptors of what {@link #POLL_FN} finds. */
    CONVERT_FN(PACKAGE + "WatchForKafkaTopicPartitions$ConvertToDescriptor"),
    MEMOIZER("org.apache.beam.sdk.util.MemoizingPerInstantiationSerializableSupplier");

    final String className;

    PrivateClass(String className) {
      this.className = className;
    }

    boolean isClassOf(Object object) {
      return object.getClass().getName().equals(className);
    }
  }

  /** A field, and the classes that have it. */
  enum PrivateField {
    SETTINGS("spec", PrivateClass.SOURCE),
    CONSUMER_CONFIG("consumerConfig", PrivateClass.BOUNDED_READER, PrivateClass.UNBOUNDED_READER),
    CONSUMERS("pollConsumerCache", PrivateClass.BOUNDED_READER, PrivateClass.UNBOUNDED_READER),
    CONSUMERS_SUPPLIER(
        "pollConsumerCacheSupplier", PrivateClass.BOUNDED_READER, PrivateClass.UNBOUNDED_READER),
    TIMESTAMP_POLICIES(
        "timestampPolicyFactory", PrivateClass.BOUNDED_READER, PrivateClass.UNBOUNDED_READER),
    TIMESTAMP_FN(
        "extractOutputTimestampFn", PrivateClass.BOUNDED_READER, PrivateClass.UNBOUNDED_READER),
    KEY_DESERIALIZERS(
        "keyDeserializerProvider", PrivateClass.BOUNDED_READER, PrivateClass.UNBOUNDED_READER),
    VALUE_DESERIALIZERS(
        "valueDeserializerProvider", PrivateClass.BOUNDED_READER, PrivateClass.UNBOUNDED_READER),
    PARTITION_STATES("partitionStates", PrivateClass.READER),
    PARTITION("topicPartition", PrivateClass.PARTITION_STATE),
    NEXT_OFFSET("nextOffset", PrivateClass.PARTITION_STATE),
    MEMOIZED("supplier", PrivateClass.MEMOIZER),
    SERVERS("bootStrapServers", PrivateClass.DESCRIPTOR),
    PARTITIONS("topicPartitions", PrivateClass.LIST_FN),
    TOPICS("topics", PrivateClass.LIST_FN, PrivateClass.POLL_FN),
    TOPIC_PATTERN("topicPattern", PrivateClass.LIST_FN, PrivateClass.POLL_FN),
    START_TIME("startReadTime", PrivateClass.LIST_FN, PrivateClass.CONVERT_FN);

    private final String fieldName;

    @SuppressWarnings("ImmutableEnumChecker") // The list is immutable.
    final List<PrivateClass> owners;

    PrivateField(String fieldName, PrivateClass... owners) {
      this.fieldName = fieldName;
      this.owners = List.of(owners);
    }

    Object of(Object owner) {
      return requireNonNull(orNull(owner), fieldName);
    }

    @Nullable Object orNull(Object owner) {
      return FIELDS.get(in(owner.getClass()), owner);
    }

    void set(Object owner, Object value) {
      FIELDS.set(in(owner.getClass()), owner, value);
    }

    Field in(Class<?> type) {
      return FIELDS.find(type, fieldName);
    }
  }

  private KafkaIoInternals() {}

  /** Another instance of {@link PrivateClass#SOURCE}, which reads only these partitions. */
  static Object splitOf(Object source, Object settings, List<?> partitions, int index) {
    Class<?> type = source.getClass();
    try {
      Object builder =
          Reflection.get(Reflection.get(settings, "toBuilder"), "setTopicPartitions", partitions);
      return Reflection.construct(type, Reflection.get(builder, "build"), index);
    } catch (Exception e) {
      throw FIELDS.missing(type.getName(), "the constructor, or the builder of its settings,", e);
    }
  }

  /**
   * Moves {@link PrivateClass#READER} past a record on which it has thrown. It would read on
   * anyway, but with the record in its mark and its backlog, which would stall an idle watermark.
   */
  static void skip(Object reader, Object partition, long offset) {
    for (Object state : (List<?>) PrivateField.PARTITION_STATES.of(reader)) {
      if (PrivateField.PARTITION.of(state).equals(partition)) {
        PrivateField.NEXT_OFFSET.set(state, offset + 1);
      }
    }
  }

  /** Returns the first candidate that passes the test, or throws an error that names the owner. */
  static Object find(Object owner, String what, Stream<Object> candidates, Predicate<Object> test) {
    return candidates
        .filter(test)
        .findFirst()
        .orElseThrow(() -> FIELDS.missing(owner.getClass().getName(), what, null));
  }

  /** Returns the values of the object's own and inherited fields that are open to reflection. */
  static Stream<Object> valuesOf(Object owner) {
    return FIELDS.valuesOf(owner);
  }
}

package dev.strobe.flink.kafka;

import dev.strobe.execution.plan.Step;
import dev.strobe.flink.beam.SavedValues;
import dev.strobe.flink.format.KeyedEntry;
import dev.strobe.flink.format.SavedKeyGroup;
import dev.strobe.flink.format.SavedOperator;
import dev.strobe.flink.format.StateInfo;
import dev.strobe.flink.plan.ImportPlan;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.coders.StringUtf8Coder;
import org.apache.beam.sdk.coders.VarIntCoder;
import org.apache.beam.sdk.coders.VarLongCoder;
import org.jspecify.annotations.Nullable;

/**
 * The operators of a KafkaIO write with {@code withEOS}. It groups the records by shard, numbers
 * each shard's from 0, groups them again, and writes them in order.
 */
record SavedWrite(
    SavedOperator sharding,
    SavedOperator sequencer,
    SavedOperator regrouping,
    SavedOperator writer) {
  private static final String LABEL = "KafkaIO's withEOS";
  private static final String NEXT_ID = "nextId";
  private static final String UNNAMED_SINK = "KafkaSink";

  /** What may lie between a write's name and its last composite, as KafkaIO's writes nest. */
  private static final List<String> LEVELS =
      List.of("", "/KafkaIO.WriteRecords", "/KafkaIO.Write/KafkaIO.WriteRecords");

  private static final List<String> DEFAULT_NAMES =
      List.of("KafkaIO.WriteRecords", "KafkaIO.Write", "KafkaIO.KafkaValueWrite");

  /** Finds the write that had the place of a sink's step. */
  static Optional<SavedWrite> before(Step step, @Nullable String topic, ImportPlan plan) {
    String transform = ImportPlan.transformOf(step);
    String sink = transform.substring(0, Math.max(0, transform.lastIndexOf("/Deliver")));
    List<String> names = new ArrayList<>(List.of(sink));
    if (sink.endsWith(UNNAMED_SINK)) {
      String outer = sink.substring(0, sink.length() - UNNAMED_SINK.length());
      DEFAULT_NAMES.forEach(name -> names.add(outer + name));
    }
    return names.stream()
        .flatMap(name -> LEVELS.stream().map(level -> name + level + "/KafkaExactlyOnceSink/"))
        .flatMap(prefix -> at(prefix, topic, plan).stream())
        .findFirst();
  }

  private static Optional<SavedWrite> at(String prefix, @Nullable String topic, ImportPlan plan) {
    List<SavedOperator> found =
        Stream.of(
                "Persist sharding",
                "Assign sequential ids/ParMultiDo(Sequencer)",
                "Persist ids",
                "Write to Kafka topic '" + topic + "'/ParMultiDo(ExactlyOnceWriter)")
            .flatMap(name -> plan.operator(prefix + name).stream())
            .toList();
    return found.size() == 4
        ? Optional.of(new SavedWrite(found.get(0), found.get(1), found.get(2), found.get(3)))
        : Optional.empty();
  }

  /** The numbers account for each record from the sequencer on, wherever it waits. */
  void ignoreIn(ImportPlan plan) {
    plan.ignore(sharding, namesOf(sharding.keyedStates()));
    for (SavedOperator operator : List.of(sequencer, regrouping, writer)) {
      plan.ignore(operator, namesOf(operator.keyedStates()));
      plan.ignore(operator, namesOf(operator.operatorStates()));
    }
  }

  private static Set<String> namesOf(List<StateInfo> states) {
    return states.stream().map(StateInfo::name).collect(Collectors.toSet());
  }

  boolean hasUnnumberedRecords() {
    List<String> buffers = new ArrayList<>();
    read(sharding, "buf", entry -> buffers.add(entry.namespace()));
    return !buffers.isEmpty();
  }

  /** How many records each shard had numbered. */
  Map<Integer, Long> numbered() {
    return byShard(sequencer, NEXT_ID, VarLongCoder.of());
  }

  /** How many records each shard had written. */
  Map<Integer, Long> written() {
    return byShard(writer, NEXT_ID, VarLongCoder.of());
  }

  Map<Integer, String> writerIds() {
    return byShard(writer, "writerId", StringUtf8Coder.of());
  }

  private static <T> Map<Integer, T> byShard(SavedOperator operator, String state, Coder<T> coder) {
    SavedValues<Integer> shards = SavedValues.unchanged(LABEL, VarIntCoder.of());
    SavedValues<T> values = SavedValues.unchanged(LABEL, coder);
    Map<Integer, T> found = new HashMap<>();
    read(
        operator,
        state,
        entry ->
            found.put(
                shards.decode(entry.key()), values.decode(Objects.requireNonNull(entry.value()))));
    return found;
  }

  private static void read(SavedOperator operator, String name, Consumer<KeyedEntry> action) {
    for (SavedKeyGroup group : operator.keyGroups()) {
      group.read(state -> state.name().equals(name), action);
    }
  }
}

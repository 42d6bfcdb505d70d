package dev.strobe.connectortests.standby;

import static java.util.Objects.requireNonNullElse;

import dev.strobe.delta.DeltaTable;
import dev.strobe.jdbc.JdbcTable;
import dev.strobe.kafka.KafkaSink;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Collectors;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.io.kafka.KafkaIO;
import org.apache.beam.sdk.options.PipelineOptionsFactory;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.state.StateSpec;
import org.apache.beam.sdk.state.StateSpecs;
import org.apache.beam.sdk.state.ValueState;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.MapElements;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.Row;
import org.apache.beam.sdk.values.TypeDescriptors;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;

/**
 * Keeps a count and a total of the numbers in a topic by key, and writes a row for each number to
 * Kafka, Delta and a database.
 */
final class TotalsJob {
  static final int KEYS = 200;
  static final String TABLE = "totals";

  /** The token differs between calls, so sinks agree on it only if none took uncommitted output. */
  private static final Schema TOTAL =
      Schema.builder()
          .addInt64Field("number")
          .addInt64Field("place")
          .addInt64Field("total")
          .addInt64Field("token")
          .build();

  static final String COLUMNS = String.join(", ", TOTAL.getFieldNames());

  private TotalsJob() {}

  /** Takes the brokers, two topics, the Delta table, the database's URL, and pipeline options. */
  public static void main(String[] args) {
    Pipeline pipeline =
        Pipeline.create(
            PipelineOptionsFactory.fromArgs(Arrays.copyOfRange(args, 5, args.length)).create());
    PCollection<Row> totals =
        pipeline
            .apply(
                "Read",
                KafkaIO.<String, String>read()
                    .withBootstrapServers(args[0])
                    .withTopic(args[1])
                    .withKeyDeserializer(StringDeserializer.class)
                    .withValueDeserializer(StringDeserializer.class)
                    .withConsumerConfigUpdates(Map.of("auto.offset.reset", "earliest"))
                    .withoutMetadata())
            .apply(
                "Key",
                MapElements.into(
                        TypeDescriptors.kvs(TypeDescriptors.longs(), TypeDescriptors.longs()))
                    .via(record -> keyed(Long.parseLong(record.getValue()))))
            .apply("Add", ParDo.of(new AddFn()))
            .setRowSchema(TOTAL);
    totals
        .apply(
            "Format",
            MapElements.into(
                    TypeDescriptors.kvs(TypeDescriptors.strings(), TypeDescriptors.strings()))
                .via(row -> KV.of(String.valueOf(row.getInt64("number") % KEYS), textOf(row))))
        .apply(
            "Kafka",
            KafkaSink.exactlyOnce(
                KafkaIO.<String, String>write()
                    .withBootstrapServers(args[0])
                    .withTopic(args[2])
                    .withKeySerializer(StringSerializer.class)
                    .withValueSerializer(StringSerializer.class)));
    totals.apply("Delta", DeltaTable.at(args[3]).withCompaction().append());
    totals.apply("Database", JdbcTable.at(args[4], TABLE).append());
    pipeline.run().waitUntilFinish();
  }

  private static KV<Long, Long> keyed(long number) {
    return KV.of(number % KEYS, number);
  }

  private static String textOf(Row row) {
    return row.getValues().stream().map(String::valueOf).collect(Collectors.joining(","));
  }

  private static final class AddFn extends DoFn<KV<Long, Long>, Row> {
    @StateId("count")
    final StateSpec<ValueState<Long>> countSpec = StateSpecs.value();

    @StateId("total")
    final StateSpec<ValueState<Long>> totalSpec = StateSpecs.value();

    @ProcessElement
    public void process(
        @Element KV<Long, Long> number,
        @StateId("count") ValueState<Long> count,
        @StateId("total") ValueState<Long> total,
        OutputReceiver<Row> output) {
      count.write(requireNonNullElse(count.read(), 0L) + 1);
      total.write(requireNonNullElse(total.read(), 0L) + number.getValue());
      long token = ThreadLocalRandom.current().nextLong();
      output.output(
          Row.withSchema(TOTAL)
              .addValues(number.getValue(), count.read(), total.read(), token)
              .build());
    }
  }
}

package dev.strobe.flinktests;

import static dev.strobe.flinktests.EndlessRun.numbers;
import static dev.strobe.flinktests.EndlessRun.upTo;
import static dev.strobe.flinktests.scenarios.KafkaRead.BEFORE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.strobe.localkafka.LocalKafka;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.LongSerializer;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Offsets move from either of KafkaIO's readers to either. */
class KafkaMatrix {
  private static final String SPLITTABLE = "--experiments=use_sdf_read";
  private static final int TOTAL = 18;

  @AutoClose private static final LocalKafka KAFKA = LocalKafka.start();

  private final String topic = "numbers-" + UUID.randomUUID();

  @ParameterizedTest
  @EnumSource
  void fromTheDefaultReader(FlinkLine line) throws Exception {
    StoppedJob job = stopped(line, "");
    assertGoesOn(job);
    assertGoesOn(job, SPLITTABLE);
    assertGoesOn(job, "--" + argument(topic, "dynamic"));
    assertRefusesAnotherTopic(job, "no longer reads what it has read");
    assertNoticesDeletedRecords(job);
  }

  @ParameterizedTest
  @EnumSource
  void fromTheSplittableReader(FlinkLine line) throws Exception {
    StoppedJob job = stopped(line, "commit", SPLITTABLE, "--checkpointingInterval=500");
    assertGoesOn(job, SPLITTABLE);
    assertGoesOn(job);
    assertRefusesAnotherTopic(job, "no longer selects " + topic, SPLITTABLE);
    assertNoticesDeletedRecords(job, SPLITTABLE);
  }

  @ParameterizedTest
  @EnumSource
  void fromADynamicRead(FlinkLine line) throws Exception {
    // Beam 2.62 demands this experiment.
    StoppedJob job = stopped(line, "dynamic", "--experiments=beam_fn_api");
    assertGoesOn(job);
    assertGoesOn(job, "--executionMode=MICRO_BATCH");
  }

  /** Flink sees two partitions with records and an empty one. A fourth is added after it stops. */
  private StoppedJob stopped(FlinkLine line, String features, String... options) throws Exception {
    KAFKA.createTopic(topic, 3);
    send(0, BEFORE, 2);
    Setup setup = Setup.of("KafkaRead", "line=" + line, argument(topic, features)).with(options);
    StoppedJob job = StoppedJob.onFlink(setup);
    try (Admin admin = KAFKA.admin()) {
      admin.createPartitions(Map.of(topic, NewPartitions.increaseTo(4))).all().get();
    }
    send(BEFORE, TOTAL, 4);
    return job;
  }

  private static void assertGoesOn(StoppedJob job, String... options) throws IOException {
    List<String> output =
        EndlessRun.until(job, lines -> numbers(lines, "records").containsAll(upTo(TOTAL)), options);
    assertThat(numbers(output, "records")).isEqualTo(upTo(TOTAL));
  }

  private static void assertRefusesAnotherTopic(StoppedJob job, String reason, String... options) {
    String[] all =
        Stream.concat(Stream.of(options), Stream.of("--" + argument("other", "commit")))
            .toArray(String[]::new);
    assertThatThrownBy(() -> job.pipeline(all).run()).hasMessageContaining(reason);
  }

  private void assertNoticesDeletedRecords(StoppedJob job, String... options) throws Exception {
    try (Admin admin = KAFKA.admin()) {
      admin
          .deleteRecords(Map.of(new TopicPartition(topic, 0), RecordsToDelete.beforeOffset(5)))
          .all()
          .get();
    }
    assertThatThrownBy(() -> EndlessRun.until(job, lines -> false, options))
        .hasStackTraceContaining(topic + "-0: offsets 3 to 4 have been deleted");
  }

  private static String argument(String topic, String features) {
    return "argument=%s %s %s".formatted(KAFKA.bootstrapServers(), topic, features);
  }

  private void send(long from, long to, int partitions) throws Exception {
    try (KafkaProducer<Long, Long> producer =
        new KafkaProducer<>(
            Map.of("bootstrap.servers", KAFKA.bootstrapServers()),
            new LongSerializer(),
            new LongSerializer())) {
      for (long number = from; number < to; number++) {
        producer
            .send(new ProducerRecord<>(topic, (int) (number % partitions), number, number))
            .get();
      }
    }
  }
}

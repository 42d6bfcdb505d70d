package dev.strobe.flinktests;

import static dev.strobe.testing.SharedKafka.KAFKA;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.strobe.flinktests.scenarios.KafkaWrite;
import dev.strobe.testing.Topic;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A job that wrote with KafkaIO's {@code withEOS} on Flink goes on with Strobe's sink. */
class KafkaWriteMatrix {
  private static final String EXACTLY_ONCE = "--kafkaDelivery=EXACTLY_ONCE";

  /** The scenario's transform that only tells when to stop. */
  private static final String DROP_AWAIT = "--dropState=Await";

  private final Topic topic = Topic.create(2);

  @ParameterizedTest
  @EnumSource
  void recordsThatFlinkWroteAsItStoppedAreNotRepeated(FlinkLine line) throws Exception {
    StoppedJob job = stopWhileBusy(line);
    assertThat(topic.values()).hasSizeBetween(51, KafkaWrite.RECORDS - 1);
    job.finishOnStrobe(EXACTLY_ONCE, DROP_AWAIT);
    assertEachRecordOnce();
  }

  @Test
  void aJobIsRefusedUnlessKafkaHasExactlyTheSavepointsRecords() throws Exception {
    StoppedJob job = stopWhileBusy(FlinkLine.FLINK_2_0_BEAM_2_77);
    try (Admin admin = KAFKA.admin()) {
      moveLastNumber(admin, -1);
      assertThatThrownBy(() -> job.finishOnStrobe(EXACTLY_ONCE, DROP_AWAIT))
          .hasMessageContainingAll("\"Write/", "has not written 1 of", "flink stop");
      moveLastNumber(admin, 3);
      assertThatThrownBy(() -> job.finishOnStrobe(EXACTLY_ONCE, DROP_AWAIT))
          .hasMessageContainingAll("has written 2 records", "after the savepoint");
      admin.deleteConsumerGroups(List.of(topic.name())).all().get();
      assertThatThrownBy(() -> job.finishOnStrobe(EXACTLY_ONCE, DROP_AWAIT))
          .hasMessageContainingAll("no consumer group", "--dropState");
    }
    job.finishOnStrobe(EXACTLY_ONCE, DROP_AWAIT + ",Write");
    assertEachRecordOnce();
  }

  private StoppedJob stopWhileBusy(FlinkLine line) throws Exception {
    Setup setup =
        Setup.of(
            "KafkaWrite",
            "line=" + line,
            "stop=flowing",
            "argument=" + KAFKA.bootstrapServers() + "/" + topic.name(),
            "--checkpointingInterval=1500");
    return StoppedJob.onFlink(setup, List.of());
  }

  private void moveLastNumber(Admin admin, int by) throws Exception {
    TopicPartition shard = new TopicPartition(topic.name(), 0);
    String note =
        admin
            .listConsumerGroupOffsets(topic.name())
            .partitionsToOffsetAndMetadata()
            .get()
            .get(shard)
            .metadata();
    String moved =
        Pattern.compile("(?<=\"seq\":)\\d+")
            .matcher(note)
            .replaceFirst(number -> String.valueOf(Long.parseLong(number.group()) + by));
    admin
        .alterConsumerGroupOffsets(topic.name(), Map.of(shard, new OffsetAndMetadata(0, moved)))
        .all()
        .get();
  }

  private void assertEachRecordOnce() {
    assertThat(topic.values().stream().map(Integer::valueOf).sorted().toList())
        .isEqualTo(IntStream.range(0, KafkaWrite.RECORDS).boxed().toList());
  }
}

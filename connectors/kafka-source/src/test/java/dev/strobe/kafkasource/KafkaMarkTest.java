package dev.strobe.kafkasource;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HexFormat;
import java.util.List;
import org.apache.beam.sdk.util.CoderUtils;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;

class KafkaMarkTest {
  @Test
  void impliesTheLeastWatermarkOfItsPartitions() {
    KafkaMark mark =
        new KafkaMark(
            List.of(
                new KafkaPosition(new TopicPartition("orders", 0), 7, 5000, "", false),
                new KafkaPosition(new TopicPartition("orders", 1), 9, 3000, "", false)));
    KafkaAdapter adapter = new KafkaAdapter(null);

    assertThat(adapter.watermarkOf(mark)).isEqualTo(3000);
    assertThat(adapter.watermarkOf(new KafkaMark(List.of()))).isEqualTo(Long.MIN_VALUE);
  }

  @Test
  void itsBytesAreThoseOfTheCheckpointFormat() throws Exception {
    KafkaPosition position = new KafkaPosition(new TopicPartition("t", 130), 5, -1, "id", true);
    KafkaMark mark = new KafkaMark(List.of(position, position));
    byte[] stored =
        HexFormat.of()
            .parseHex(
                ("0174" + "8201" + "0000000000000005" + "ffffffffffffffff" + "026964" + "01")
                    .repeat(2));

    assertThat(CoderUtils.encodeToByteArray(new KafkaMark.Coder(), mark)).isEqualTo(stored);
    assertThat(CoderUtils.decodeFromByteArray(new KafkaMark.Coder(), stored)).isEqualTo(mark);
  }
}

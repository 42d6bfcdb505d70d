package dev.strobe.kafka.internal;

import static dev.strobe.testing.SharedKafka.KAFKA;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.strobe.operators.sink.EpochSink.Delivery;
import dev.strobe.testing.Topic;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.errors.ProducerFencedException;
import org.junit.jupiter.api.RepeatedTest;

class TransactionsTest {
  private final Topic output = Topic.create(1);

  /** Repeated, since it depends on which of the producer's requests meets the fence. */
  @RepeatedTest(30)
  void aFencedWriterFailsForThatReasonAndNotByTimingOut() throws Exception {
    Clients clients = new Clients(Map.of("bootstrap.servers", KAFKA.bootstrapServers()), null);
    try (Transactions old = new Transactions(clients, output.name());
        Transactions next = new Transactions(clients, output.name())) {
      assertThat(old.lastEpoch()).isZero();
      old.deliver(epoch(1));
      assertThat(next.lastEpoch()).isEqualTo(1);

      assertThatThrownBy(() -> old.deliver(epoch(2)))
          .hasRootCauseInstanceOf(ProducerFencedException.class);
      next.deliver(epoch(2));
    }
    assertThat(output.values()).containsExactly("1", "2");
  }

  private Delivery<ProducerRecord<byte[], byte[]>> epoch(long number) {
    byte[] value = String.valueOf(number).getBytes(UTF_8);
    return new Delivery<>(number - 1, number, List.of(new ProducerRecord<>(output.name(), value)));
  }
}

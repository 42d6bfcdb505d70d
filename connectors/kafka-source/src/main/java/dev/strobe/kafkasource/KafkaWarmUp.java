package dev.strobe.kafkasource;

import dev.strobe.connector.Preloader;
import java.io.IOException;
import java.util.Map;
import java.util.Set;
import org.apache.beam.sdk.io.UnboundedSource;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.common.TopicPartition;

/**
 * Takes a standby through the requests of a read, with consumers that commit and create nothing.
 */
final class KafkaWarmUp {
  private KafkaWarmUp() {}

  static void run(UnboundedSource<?, ?> source) throws IOException, InterruptedException {
    Preloader classes =
        new Preloader(
            "dev/strobe/(?:kafkasource|connector)/|org/apache/beam/sdk/io/kafka/Kafka(?:Unb|Check|Rec)");
    var unused = classes.loadFrom(KafkaAdapter.class);
    unused = classes.loadFrom(source.getClass());

    KafkaInput input = KafkaInput.of(source);
    Set<TopicPartition> partitions;
    // KafkaIO gives one consumer a group. Like that one, this never joins it.
    Map<String, Object> config =
        Map.of(
            ConsumerConfig.GROUP_ID_CONFIG, "strobe-standby",
            ConsumerConfig.ENABLE_AUTO_COMMIT_CONFIG, false,
            ConsumerConfig.ALLOW_AUTO_CREATE_TOPICS_CONFIG, false);
    try (Consumer<?, ?> consumer = new ConsumerGuard(false).connect(input, config)) {
      partitions = input.list(consumer);
    }
    if (!partitions.isEmpty()) {
      TopicPartition one = partitions.iterator().next();
      try (KafkaProbe probe = new KafkaProbe(input, Set.of(one))) {
        // This fetches, and so loads the code for the topic's compression too.
        long unusedOffset =
            probe.lastOffset(one, Math.max(probe.beginningOf(one), probe.endOf(one) - 2));
      }
    }
  }
}

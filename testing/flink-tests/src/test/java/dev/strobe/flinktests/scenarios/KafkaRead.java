package dev.strobe.flinktests.scenarios;

import dev.strobe.flinktests.Results;
import dev.strobe.flinktests.Scenario;
import dev.strobe.flinktests.ScenarioOptions;
import java.util.List;
import java.util.Map;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.io.kafka.KafkaIO;
import org.apache.beam.sdk.transforms.Values;
import org.apache.kafka.common.serialization.LongDeserializer;
import org.joda.time.Duration;

/** Reads numbers from Kafka. The argument has the servers, the topic, and then any features. */
public final class KafkaRead implements Scenario {
  public static final int BEFORE = 6;

  @Override
  public void build(Pipeline pipeline, ScenarioOptions options) {
    List<String> words = List.of(options.getArgument().split(" "));
    // After the move, a partition that started by these settings would lose records.
    String reset = options.getStop() == ScenarioOptions.Stop.NEVER ? "latest" : "earliest";
    KafkaIO.Read<Long, Long> read =
        KafkaIO.<Long, Long>read()
            .withBootstrapServers(words.get(0))
            .withTopic(words.get(1))
            .withKeyDeserializer(LongDeserializer.class)
            .withValueDeserializer(LongDeserializer.class)
            .withCreateTime(Duration.standardDays(1))
            .withConsumerConfigUpdates(
                Map.of("auto.offset.reset", reset, "group.id", words.get(1)));
    if (words.contains("dynamic")) {
      read = read.withDynamicRead(Duration.standardSeconds(1));
    }
    if (words.contains("commit")) {
      read = read.commitOffsetsInFinalize();
    }
    Results.record(
        "records", pipeline.apply("Read", read.withoutMetadata()).apply("Values", Values.create()));
  }

  @Override
  public boolean ends() {
    return false;
  }

  @Override
  public boolean readyToStop(List<String> output) {
    return output.size() >= BEFORE;
  }
}

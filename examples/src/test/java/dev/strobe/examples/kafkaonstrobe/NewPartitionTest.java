package dev.strobe.examples.kafkaonstrobe;

import static dev.strobe.examples.kafkaonstrobe.KafkaReader.DEFAULT;
import static dev.strobe.examples.kafkaonstrobe.KafkaReader.SPLITTABLE;
import static dev.strobe.examples.kafkaonstrobe.Reading.values;
import static dev.strobe.runner.ExecutionMode.MICRO_BATCH;
import static dev.strobe.runner.ExecutionMode.REAL_TIME;
import static dev.strobe.testing.SharedKafka.KAFKA;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.strobe.runner.ExecutionMode;
import dev.strobe.testing.InBothModes;
import dev.strobe.testing.Job;
import dev.strobe.testing.RecordTime;
import dev.strobe.testing.Topic;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.transforms.Count;
import org.apache.beam.sdk.transforms.ToString;
import org.apache.beam.sdk.transforms.windowing.FixedWindows;
import org.apache.beam.sdk.transforms.windowing.Window;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.PartitionInfo;
import org.joda.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Partitions and matching topics that appear are read from their first record. */
class NewPartitionTest {
  private static final long MINUTE = 60_000;

  private final Topic topic = Topic.create(1);
  @TempDir private Path checkpoint;

  @InBothModes
  void aPartitionAddedToARunningJobIsReadAndNoneOfItIsLate(ExecutionMode mode) throws Exception {
    Pipeline pipeline = Job.pipeline(mode, "--checkpointLocation=" + checkpoint);
    Recorder counts =
        Recorder.of(
            DEFAULT
                .read(
                    pipeline, topic, read -> read.withTimestampPolicyFactory(RecordTime.inOrder()))
                .apply(Window.into(FixedWindows.of(Duration.millis(MINUTE))))
                .apply(Count.perElement())
                .apply(ToString.kvs()));
    topic.send(0, 1, "first minute");
    topic.send(0, MINUTE + 1, "second minute");

    try (Job job = Job.start(pipeline)) {
      job.eventually(() -> assertThat(counts.seen()).containsExactly("first minute,1"));
      topic.addPartition();
      topic.send(1, MINUTE + 2, "second minute");
      topic.send(0, 5 * MINUTE, "later");
      topic.send(1, MINUTE + 3, "second minute");
      topic.send(1, 5 * MINUTE, "later");

      job.eventually(() -> assertThat(counts.seen()).hasSize(2));
      assertThat(counts.seen()).contains("second minute,3");
    }
  }

  @WithBothReaders
  void aNewPartitionWhoseStartIsDeletedIsReadFromWhatIsLeft(KafkaReader reader) throws Exception {
    Reading job = new Reading(REAL_TIME, reader, topic, checkpoint);
    topic.sendAll(List.of("before"));
    job.expect(List.of("before"));

    topic.addPartition();
    values("", 0, 5).forEach(value -> topic.send(1, System.currentTimeMillis(), value));
    topic.deleteBefore(1, 2);
    job.fromLatest().expect(values("", 2, 5));

    topic.send(1, System.currentTimeMillis(), "after");
    job.fromLatest().expect(List.of("after"));
  }

  @WithBothReaders
  void aMatchingTopicMadeWhileTheJobWasStoppedIsReadFromItsStart(KafkaReader reader)
      throws Exception {
    Reading job = new Reading(MICRO_BATCH, reader, topic, checkpoint).byPattern();
    topic.sendAll(List.of("before"));
    job.expect(List.of("before"));

    createMatchingTopic().sendAll(values("", 0, 20));

    job.fromLatest().expect(values("", 0, 20));
  }

  @Test
  void aMatchingTopicMadeWhileTheJobRunsIsReadFromItsStart() throws Exception {
    Reading reading = new Reading(REAL_TIME, DEFAULT, topic, checkpoint).byPattern();
    Reading.Run run = reading.build();
    topic.sendAll(List.of("before"));
    Topic other;
    try (Job job = Job.start(run.pipeline())) {
      job.eventually(() -> assertThat(run.values().seen()).contains("before"));
      other = createMatchingTopic();
      other.sendAll(values("", 0, 20));
      job.eventually(() -> assertThat(run.values().committed()).hasSize(21));
    }

    other.sendAll(List.of("after"));
    reading.expect(List.of("after"));
  }

  @Test
  void aTopicThatIsUnlistedForOneRunKeepsItsOffsets() throws Exception {
    Reading job = new Reading(REAL_TIME, DEFAULT, topic, checkpoint).byPattern();
    Topic other = createMatchingTopic();
    other.sendAll(List.of("read once"));
    job.expect(List.of("read once"));

    other.sendAll(List.of("while unlisted"));
    topic.sendAll(List.of("listed"));
    job.with(read -> read.withConsumerFactoryFn(HidingConsumer::new)).expect(List.of("listed"));

    job.fromLatest().expect(List.of("while unlisted"));
  }

  @Test
  void aDynamicReadThatWouldSkipTheStartOfNewPartitionsIsRefused() throws Exception {
    Reading job =
        new Reading(REAL_TIME, SPLITTABLE, topic, checkpoint)
            .with(read -> read.withDynamicRead(Duration.standardSeconds(1)));

    assertThatThrownBy(() -> job.fromLatest().build().pipeline().run().cancel())
        .isInstanceOf(UnsupportedOperationException.class)
        .hasMessageContainingAll(KafkaReader.TRANSFORM_NAME, "auto.offset.reset");

    topic.sendAll(List.of("from the start"));
    job.expect(List.of("from the start"));
  }

  private Topic createMatchingTopic() {
    Topic other = new Topic(topic.name() + ".other", 1);
    KAFKA.createTopic(other.name(), other.partitions());
    return other;
  }

  /** Like one that has asked a broker which has only just started. */
  private static final class HidingConsumer extends KafkaConsumer<byte[], byte[]> {
    HidingConsumer(Map<String, Object> config) {
      super(config);
    }

    @Override
    public Map<String, List<PartitionInfo>> listTopics() {
      Map<String, List<PartitionInfo>> topics = new HashMap<>(super.listTopics());
      topics.keySet().removeIf(name -> name.endsWith(".other"));
      return topics;
    }
  }
}

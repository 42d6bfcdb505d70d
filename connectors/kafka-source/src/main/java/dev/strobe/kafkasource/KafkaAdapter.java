package dev.strobe.kafkasource;

import dev.strobe.connector.source.AvailableInput;
import dev.strobe.connector.source.ReaderContext;
import dev.strobe.connector.source.RecordParser;
import dev.strobe.connector.source.SourceAdapter;
import dev.strobe.connector.source.SourceContext;
import dev.strobe.connector.source.SourceSplit;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.function.Supplier;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.io.UnboundedSource;
import org.apache.beam.sdk.io.kafka.KafkaCheckpointMark;
import org.apache.beam.sdk.io.kafka.KafkaRecord;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * The adapter for the source of KafkaIO's default reader. A checkpoint holds only a position for
 * each partition, and none of the source's settings.
 */
record KafkaAdapter(UnboundedSource<?, ?> source) implements SourceAdapter.WithEnds<KafkaMark> {
  private static final String POM_LINES =
      """
      <dependencyManagement>
        <dependencies>
          <dependency>
            <groupId>org.apache.kafka</groupId>
            <artifactId>kafka-clients</artifactId>
            <version>3.9.2</version>
          </dependency>
        </dependencies>
      </dependencyManagement>""";

  /** KafkaIO's default reader calls a method that kafka-clients 4 has dropped. */
  @Override
  public void validate() {
    try {
      var unused = Consumer.class.getMethod("poll", long.class);
    } catch (NoSuchMethodException e) {
      throw new UnsupportedOperationException(
          "KafkaIO's default reader does not work with kafka-clients %s. Use kafka-clients 3.9, which also works with Kafka 4 brokers. Add this to the job's POM:\n%s"
              .formatted(clientVersion(), POM_LINES),
          e);
    }
  }

  /** Reads the client's file, since the class that tells its version has moved in 4.4. */
  private static String clientVersion() {
    Properties build = new Properties();
    try (InputStream in = Consumer.class.getResourceAsStream("/kafka/kafka-version.properties")) {
      if (in != null) {
        build.load(in);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return build.getProperty("version", "4");
  }

  @Override
  public boolean makePassive() {
    return KafkaInput.makePassive(KafkaInput.of(source).settings().getConsumerConfig());
  }

  @Override
  public Coder<KafkaMark> markCoder() {
    return new KafkaMark.Coder();
  }

  @Override
  public KafkaMark importMark(UnboundedSource.CheckpointMark own) {
    List<KafkaPosition> positions = new ArrayList<>();
    for (var each : ((KafkaCheckpointMark) own).getPartitions()) {
      if (each.getNextOffset() >= 0) {
        TopicPartition partition = new TopicPartition(each.getTopic(), each.getPartition());
        positions.add(
            new KafkaPosition(
                partition, each.getNextOffset(), each.getWatermarkMillis(), "", false));
      }
    }
    return new KafkaMark(List.copyOf(positions));
  }

  /** A reader that had not been started has a mark, but no offsets in it. */
  @Override
  public @Nullable KafkaMark importSplit(
      Supplier<UnboundedSource<?, ?>> split, UnboundedSource.@Nullable CheckpointMark own) {
    KafkaMark mark = own == null ? null : importMark(own);
    return mark == null || mark.positions().isEmpty() ? null : mark;
  }

  @Override
  public long watermarkOf(KafkaMark mark) {
    return mark.positions().stream()
        .mapToLong(KafkaPosition::watermark)
        .min()
        .orElse(Long.MIN_VALUE);
  }

  @Override
  public boolean selects(KafkaMark mark) {
    return mark.positions().stream()
        .map(KafkaPosition::partition)
        .anyMatch(KafkaInput.of(source)::selects);
  }

  @Override
  public List<SourceSplit<KafkaMark>> split(
      List<SourceSplit<KafkaMark>> saved, int parallelism, SourceContext context) throws Exception {
    return new KafkaSplitter(source, saved, context).split(parallelism);
  }

  @Override
  public UnboundedSource.UnboundedReader<?> createReader(
      SourceSplit<KafkaMark> split, ReaderContext context) {
    if (KafkaAssignment.in(context).current.uncommitted()) {
      context.startAfterCommit();
    }
    return new KafkaReader(source, split, context);
  }

  @Override
  public AvailableInput availableInput(
      SourceSplit<KafkaMark> split,
      UnboundedSource.UnboundedReader<?> reader,
      SourceContext context) {
    Available available =
        new Available(KafkaMark.positionsOf(split), KafkaAssignment.in(context).lastOffsets);
    ((KafkaReader) reader).onRejected(available::reached);
    return available;
  }

  /** KafkaIO polls a partition's end now and then, and reports no backlog once it is past that. */
  @Override
  public boolean hidesAnEmptyBacklog() {
    return true;
  }

  @Override
  public String positionOf(Object value) {
    KafkaRecord<?, ?> record = (KafkaRecord<?, ?>) value;
    return describe(record.getTopic(), record.getPartition(), record.getOffset());
  }

  static String describe(String topic, int partition, long offset) {
    return topic + "-" + partition + " at offset " + offset;
  }

  @Override
  public Optional<RecordParser> newParser() {
    return Optional.of(KafkaParser.ofDefaultReader(KafkaInput.of(source).settings()));
  }

  /** Tracks which partitions have yet to be read up to their last offset. */
  private static final class Available implements AvailableInput {
    private final Map<TopicPartition, Long> unread = new HashMap<>();

    Available(List<KafkaPosition> positions, Map<TopicPartition, Long> lastOffsets) {
      for (KafkaPosition position : positions) {
        long last = lastOffsets.getOrDefault(position.partition(), -1L);
        if (position.offset() <= last) {
          unread.put(position.partition(), last);
        }
      }
    }

    @Override
    public boolean isEmpty() {
      return unread.isEmpty();
    }

    @Override
    public void remove(Object value) {
      KafkaRecord<?, ?> record = (KafkaRecord<?, ?>) value;
      reached(new TopicPartition(record.getTopic(), record.getPartition()), record.getOffset());
    }

    void reached(TopicPartition partition, long offset) {
      Long last = unread.get(partition);
      if (last != null && offset >= last) {
        unread.remove(partition);
      }
    }
  }
}

package dev.strobe.examples.kafkaonstrobe;

import static dev.strobe.examples.kafkaonstrobe.KafkaReader.DEFAULT;
import static dev.strobe.examples.kafkaonstrobe.KafkaReader.SPLITTABLE;
import static dev.strobe.runner.ExecutionMode.MICRO_BATCH;
import static dev.strobe.runner.ExecutionMode.REAL_TIME;
import static dev.strobe.testing.SharedKafka.KAFKA;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.strobe.connector.source.RawRecord;
import dev.strobe.operators.poison.FailedCall;
import dev.strobe.operators.poison.Rejections;
import dev.strobe.runner.ExecutionMode;
import dev.strobe.runner.letters.CommittedLetters;
import dev.strobe.runner.letters.LetterChoice;
import dev.strobe.runner.letters.LetterEdit;
import dev.strobe.runner.replay.SavedFailure;
import dev.strobe.state.CheckpointReader;
import dev.strobe.state.FailureFiles;
import dev.strobe.state.PinnedCommit;
import dev.strobe.testing.Job;
import dev.strobe.testing.Topic;
import java.net.ConnectException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.coders.StringUtf8Coder;
import org.apache.beam.sdk.io.kafka.CustomTimestampPolicyWithLimitedDelay;
import org.apache.beam.sdk.transforms.MapElements;
import org.apache.beam.sdk.transforms.PTransform;
import org.apache.beam.sdk.transforms.errorhandling.BadRecord;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.TypeDescriptors;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.errors.SerializationException;
import org.apache.kafka.common.serialization.Deserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.joda.time.Duration;
import org.joda.time.Instant;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Records on which a read's deserializers or its timestamp policy throw. */
class RejectedRecordMatrix {
  private static final String LETTERS = "--maxDeadLetters=10";

  private static volatile boolean mended;
  private static volatile Supplier<RuntimeException> outage;

  /** How many more times the text "crash" fails the job. */
  private static final AtomicInteger CRASHES = new AtomicInteger();

  private final Topic topic = Topic.create(1);
  @TempDir private Path checkpoint;

  /** Rejects texts by how they start, until it is mended. */
  public static final class Picky implements Deserializer<String> {
    @Override
    public String deserialize(String topic, byte[] bytes) {
      String text = new String(bytes, UTF_8);
      if (outage != null) {
        throw outage.get();
      } else if (text.equals("crash") && CRASHES.getAndDecrement() > 0) {
        throw new SerializationException(new ConnectException());
      } else if (text.startsWith("malformed") && !mended) {
        throw new SerializationException("Unknown magic byte");
      } else if (text.startsWith("odd") && !mended) {
        throw new IllegalStateException();
      }
      return text;
    }
  }

  @BeforeEach
  void breakTheCode() {
    mended = false;
    outage = null;
    CRASHES.set(0);
  }

  @WithBothReaders
  void byDefaultTheJobFailsAndNamesAndSavesTheRecord(KafkaReader reader) throws Exception {
    send("key", "malformed secret");
    try (ErrorLog log = new ErrorLog();
        Job job = Job.start(reading(REAL_TIME, reader).build("--maxRestarts=0").pipeline())) {
      assertThat(job.awaitFailure()).hasMessageContaining("Unknown magic byte");
      assertThat(log.text()).contains(topic.name() + "-0 at offset 0").doesNotContain("secret");
    }
    FailedCall saved =
        SavedFailure.parse(FailureFiles.read(checkpoint.toString()).payload()).call();
    assertThat(Rejections.recordOf(saved).value()).asString(UTF_8).isEqualTo("malformed secret");
  }

  @WithBothReaders
  void eachIsALetterOnceThroughCrashesAndIsFedBackOnce(KafkaReader reader) throws Exception {
    Reading reading = reading(reader == DEFAULT ? REAL_TIME : MICRO_BATCH, reader);
    send("key", "odd first");
    send("key", "a");
    send("malformed key", "b");
    send("key", "no time");
    send("key", "crash");
    send("key", "malformed last");
    CRASHES.set(2);
    Reading.Run first = reading.build(LETTERS);
    try (Job job = Job.start(first.pipeline())) {
      job.eventually(() -> assertThat(first.values().committed()).contains("crash"));
      job.eventually(() -> assertThat(letters()).hasSize(4));
    }
    assertThat(CRASHES.get()).isNegative();
    assertThat(first.values().committed()).containsExactly("a", "crash");

    topic.sendAll(List.of("c"));
    reading.expect(List.of("c"), LETTERS, "--parallelism=3");
    assertThat(letters())
        .extracting(record -> record.attributes().get("offset"))
        .containsExactly("0", "2", "3", "5");
    RawRecord second = letters().get(1);
    assertThat(second.key()).asString(UTF_8).isEqualTo("malformed key");
    assertThat(second.headers().get(0).value()).asString(UTF_8).isEqualTo("b");

    feedBack();
    topic.sendAll(List.of("d"));
    reading.expect(List.of("d"), LETTERS);
    assertThat(letters()).as("unmended letters").hasSize(4);

    mended = true;
    feedBack();
    reading.expect(List.of("odd first", "b", "no time", "malformed last"), LETTERS);
    assertThat(letters()).isEmpty();
  }

  @WithBothReaders
  void anOutageMakesNoLetter(KafkaReader reader) throws Exception {
    Reading reading = reading(REAL_TIME, reader);
    topic.sendAll(List.of("a", "b", "c"));
    for (Supplier<RuntimeException> down :
        List.<Supplier<RuntimeException>>of(
            () -> new SerializationException(new ConnectException()), IllegalStateException::new)) {
      outage = down;
      assertThat(reading.expectFailure(LETTERS, "--maxRestarts=0"))
          .isInstanceOf(down.get().getClass());
    }
    outage = null;
    reading.expect(List.of("a", "b", "c"), LETTERS);
    assertThat(letters()).isEmpty();
  }

  @Test
  void aScheduledRunEndsIfItsLastRecordIsRejected() throws Exception {
    topic.sendAll(List.of("a", "malformed"));
    Job.runToEnd(reading(REAL_TIME, DEFAULT).build(LETTERS, "--availableNow").pipeline());
    Job.runToEnd(reading(REAL_TIME, DEFAULT).build(LETTERS, "--availableNow").pipeline());
    assertThat(letters()).hasSize(1);
  }

  @Test
  void kafkaIosOwnHandlerComesFirst() throws Exception {
    topic.sendAll(List.of("a", "malformed", "odd", "b"));
    Pipeline pipeline = Job.pipeline(REAL_TIME, LETTERS, "--checkpointLocation=" + checkpoint);
    Recorder values;

    var handler =
        pipeline.registerBadRecordErrorHandler(
            PTransform.compose(
                (PCollection<BadRecord> bad) ->
                    bad.apply(MapElements.into(TypeDescriptors.strings()).via(each -> "bad"))));
    try (handler) {
      var settings = reading(REAL_TIME, SPLITTABLE).settings();
      values =
          Recorder.of(
              SPLITTABLE.read(
                  pipeline,
                  topic,
                  read -> settings.apply(read).withBadRecordErrorHandler(handler)));
    }
    Recorder handled = Recorder.of(handler.getOutput(), "Record handled");
    try (Job job = Job.start(pipeline)) {
      job.eventually(() -> assertThat(values.committed()).containsExactly("a", "b"));
      job.eventually(() -> assertThat(handled.committed()).containsExactly("bad"));
    }
    assertThat(letters())
        .singleElement()
        .satisfies(only -> assertThat(only.value()).asString(UTF_8).isEqualTo("odd"));
  }

  private Reading reading(ExecutionMode mode, KafkaReader reader) {
    return new Reading(mode, reader, topic, checkpoint)
        .with(
            read ->
                read.withKeyDeserializerAndCoder(Picky.class, StringUtf8Coder.of())
                    .withValueDeserializerAndCoder(Picky.class, StringUtf8Coder.of())
                    .withTimestampPolicyFactory(
                        (partition, watermark) ->
                            new CustomTimestampPolicyWithLimitedDelay<>(
                                record -> {
                                  if (record.getKV().getValue().equals("no time") && !mended) {
                                    throw new NumberFormatException();
                                  }
                                  return Instant.ofEpochMilli(record.getTimestamp());
                                },
                                Duration.ZERO,
                                watermark)));
  }

  /** Sends a record that also has its value in a header. */
  private void send(String key, String value) {
    try (var producer =
        new KafkaProducer<>(
            Map.<String, Object>of("bootstrap.servers", KAFKA.bootstrapServers()),
            new StringSerializer(),
            new StringSerializer())) {
      var record = new ProducerRecord<>(topic.name(), key, value);
      record.headers().add("copy", value.getBytes(UTF_8));
      var unused = producer.send(record);
    }
  }

  private void feedBack() {
    assertThat(LetterEdit.FEED_BACK.commit(checkpoint.toString(), LetterChoice.ALL)).isPositive();
  }

  private List<RawRecord> letters() {
    List<RawRecord> records = new ArrayList<>();
    try (CheckpointReader reader = CheckpointReader.open(checkpoint.toString());
        PinnedCommit pinned = reader.pin(null)) {
      new CommittedLetters(reader, pinned.commit())
          .forEach(
              LetterChoice.ALL,
              (letter, store) ->
                  records.add(Rejections.recordOf(FailedCall.parse(store.contentsOf(letter)))));
    }
    return records;
  }
}

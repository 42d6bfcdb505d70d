package dev.strobe.examples.fraud;

import static org.apache.beam.sdk.values.TypeDescriptors.strings;

import dev.strobe.examples.kafka.TrailingTime;
import java.util.Map;
import java.util.Objects;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.io.kafka.KafkaIO;
import org.apache.beam.sdk.io.kafka.KafkaRecord;
import org.apache.beam.sdk.transforms.MapElements;
import org.apache.beam.sdk.transforms.PTransform;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.PCollectionTuple;
import org.apache.beam.sdk.values.PDone;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;

/**
 * Screens card payments as they arrive. This is plain Beam: nothing here knows which runner runs
 * it.
 *
 * <pre>
 * payments topic --> parse --+--> detect card testing ----------> alerts topic
 *                      |     +--> total by merchant and minute --> files
 *                      +-----------------------------------------> rejects topic
 * </pre>
 */
public final class FraudPipeline {
  private FraudPipeline() {}

  /** Builds the pipeline. The options must name a broker and an output folder. */
  public static Pipeline create(FraudOptions options) {
    Pipeline pipeline = Pipeline.create(options);
    screen(pipeline.apply("Read payments", readPayments(options)), options);
    return pipeline;
  }

  /** Reads the payments topic, from its beginning unless the runner resumes from a checkpoint. */
  public static KafkaIO.Read<byte[], byte[]> readPayments(FraudOptions options) {
    return KafkaIO.<byte[], byte[]>read()
        .withBootstrapServers(servers(options))
        .withTopic(options.getPaymentsTopic())
        .withKeyDeserializer(ByteArrayDeserializer.class)
        .withValueDeserializer(ByteArrayDeserializer.class)
        .withConsumerConfigUpdates(Map.of(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "earliest"))
        .withTimestampPolicyFactory(
            (partition, watermark) -> new TrailingTime(watermark, KafkaRecord::getTimestamp));
  }

  /** Adds everything that follows the read, and returns the well-formed payments. */
  public static PCollection<Payment> screen(
      PCollection<KafkaRecord<byte[], byte[]>> records, FraudOptions options) {
    PCollectionTuple parsed = records.apply("Parse", new ParsePayments());
    PCollection<Payment> payments = parsed.get(ParsePayments.PAYMENTS);

    payments
        .apply("Detect card testing", new DetectCardTesting())
        .apply(
            "Format alerts",
            MapElements.into(strings())
                .via(
                    options.isPoison()
                        ? PaymentJson::formatAlertWithBug
                        : PaymentJson::formatAlert))
        .apply("Write alerts", writeTo(options.getAlertsTopic(), options));

    payments.apply(
        "Total by merchant", new WriteMerchantTotals(Objects.requireNonNull(options.getOutput())));

    parsed
        .get(ParsePayments.REJECTS)
        .apply("Write rejects", writeTo(options.getRejectsTopic(), options));

    return payments;
  }

  private static PTransform<PCollection<String>, PDone> writeTo(
      String topic, FraudOptions options) {
    return KafkaIO.<Void, String>write()
        .withBootstrapServers(servers(options))
        .withTopic(topic)
        .withValueSerializer(StringSerializer.class)
        .values();
  }

  private static String servers(FraudOptions options) {
    return Objects.requireNonNull(options.getBootstrapServers());
  }
}

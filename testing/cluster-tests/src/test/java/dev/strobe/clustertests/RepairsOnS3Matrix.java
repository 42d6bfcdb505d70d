package dev.strobe.clustertests;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

import dev.strobe.kafka.KafkaSink;
import dev.strobe.testing.Job;
import dev.strobe.testing.SharedKafka;
import dev.strobe.testing.Topic;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.URI;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.coders.AtomicCoder;
import org.apache.beam.sdk.coders.StringUtf8Coder;
import org.apache.beam.sdk.io.kafka.KafkaIO;
import org.apache.beam.sdk.options.PipelineOptionsFactory;
import org.apache.beam.sdk.state.StateSpec;
import org.apache.beam.sdk.state.StateSpecs;
import org.apache.beam.sdk.state.ValueState;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.MapElements;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.TypeDescriptor;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.Test;
import software.amazon.awssdk.services.s3.S3Client;

/** {@code bin/strobe} repairs a checkpoint on S3, whose letters have a coder of the job's own. */
class RepairsOnS3Matrix {
  private final Topic input = Topic.create(1);
  private final Topic output = Topic.create(1);
  private final String location = S3Server.newLocation();

  RepairsOnS3Matrix() throws IOException {}

  @Test
  void lettersAreHandledAKeyIsErasedAndTheSourceIsMoved() throws Exception {
    List<String> records =
        new ArrayList<>(List.of("alice one", "bob one", "carol one", "alice 1", "bob 2"));
    records.addAll(Collections.nCopies(50, "filler 0"));
    input.sendAll(records);
    runToEnd();
    assertThat(stored()).contains("alice");

    assertThat(strobe(3, "erase", "--key=alice", "--containing"))
        .contains("dead letters that cannot be decoded without the job's --jar");
    assertThat(strobe(0, "erase", withJars("--key=alice", "--containing", "--apply")))
        .contains("dead letters that contain the key: 1", "files are gone");
    assertThat(stored()).doesNotContain("alice").contains("bob");
    List<String> letters =
        strobe(0, "dead-letters export", withJars())
            .lines()
            .filter(line -> line.startsWith("{\"id\""))
            .toList();
    assertThat(letters).hasSize(2).noneMatch(letter -> letter.contains("alice"));

    String carols = letters.stream().filter(each -> each.contains("carol")).findAny().get();
    strobe(0, "dead-letters discard", "--id=" + carols.split("\"", -1)[3], "--apply");
    strobe(0, "dead-letters feed-back", "--all", "--apply");

    input.sendAll(List.of("bob 1000", "alice 10"));
    List<String> move =
        new ArrayList<>(
            List.of("--main=" + Payments.class.getName(), "--to-offset=" + input.name() + "-0=56"));
    move.addAll(List.of("--apply", "--"));
    move.addAll(List.of(jobArguments()));
    assertThat(strobe(0, "move-source", withJars(move.toArray(String[]::new))))
        .contains("from offset 55 to 56");

    ParseFn.isMended = true;
    runToEnd();
    assertThat(output.values())
        .filteredOn(line -> !line.startsWith("filler"))
        .containsExactlyInAnyOrder("alice 1", "bob 2", "bob 3", "alice 10");
  }

  private void runToEnd() throws IOException {
    Job.runToEnd(Payments.build(jobArguments()));
  }

  private String[] jobArguments() {
    return new String[] {
      SharedKafka.KAFKA.bootstrapServers(),
      input.name(),
      output.name(),
      "--runner=StrobeRunner",
      "--checkpointLocation=" + location,
      "--parallelism=1",
      "--maxDeadLetters=3",
      "--availableNow"
    };
  }

  private static String[] withJars(String... options) {
    Stream<String> jars =
        Stream.of(System.getProperty("java.class.path").split(File.pathSeparator, -1))
            .filter(entry -> entry.endsWith(".jar") || new File(entry).isDirectory())
            .map(entry -> "--jar=" + entry);
    return Stream.concat(jars, Stream.of(options)).toArray(String[]::new);
  }

  private String strobe(int status, String command, String... options) throws Exception {
    ProcessBuilder builder = new ProcessBuilder("../../bin/strobe").redirectErrorStream(true);
    builder.command().addAll(List.of(command.split(" ", -1)));
    builder.command().add(location);
    if (List.of(options).contains("--apply")) {
      // This JVM has run the job, and is still alive.
      builder.command().add("--take-over");
    }
    builder.command().addAll(List.of(options));
    builder.environment().put("AWS_REGION", "us-east-1");
    builder.environment().put("JAVA_OPTS", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC");
    Process process = builder.start();
    String printed = new String(process.getInputStream().readAllBytes(), UTF_8);
    assertThat(process.waitFor()).as(printed).isEqualTo(status);
    return printed;
  }

  private String stored() {
    String prefix = URI.create(location).getPath().substring(1);
    try (S3Client client = S3Server.newClient()) {
      return client
          .listObjectsV2Paginator(list -> list.bucket(S3Server.BUCKET).prefix(prefix))
          .contents()
          .stream()
          .map(
              object ->
                  client.getObjectAsBytes(get -> get.bucket(S3Server.BUCKET).key(object.key())))
          .map(bytes -> new String(bytes.asByteArray(), ISO_8859_1))
          .collect(Collectors.joining());
    }
  }

  /** Sums amounts by account. It takes the broker, the two topics, and options. */
  public static final class Payments {
    private Payments() {}

    public static void main(String[] arguments) {
      build(arguments).run();
    }

    static Pipeline build(String[] arguments) {
      String[] options = Arrays.copyOfRange(arguments, 3, arguments.length);
      Pipeline pipeline = Pipeline.create(PipelineOptionsFactory.fromArgs(options).create());
      pipeline
          .apply(
              "Read",
              KafkaIO.<String, String>read()
                  .withBootstrapServers(arguments[0])
                  .withTopic(arguments[1])
                  .withKeyDeserializer(StringDeserializer.class)
                  .withValueDeserializer(StringDeserializer.class)
                  .withConsumerConfigUpdates(Map.of("auto.offset.reset", "earliest"))
                  .withoutMetadata())
          .apply(
              "Split",
              MapElements.into(TypeDescriptor.of(Payment.class))
                  .via(record -> Payment.of(record.getValue())))
          .setCoder(new PaymentCoder())
          .apply("Parse", ParDo.of(new ParseFn()))
          .apply("Sum", ParDo.of(new SumFn()))
          .apply(
              "Write",
              KafkaSink.exactlyOnceValues(
                  KafkaIO.<Void, String>write()
                      .withBootstrapServers(arguments[0])
                      .withTopic(arguments[2])
                      .withValueSerializer(StringSerializer.class)));
      return pipeline;
    }
  }

  record Payment(String account, String amount) {
    static Payment of(String line) {
      String[] words = line.split(" ", -1);
      return new Payment(words[0], words[1]);
    }
  }

  /** It writes backwards, so that only decoding can find an account. */
  static final class PaymentCoder extends AtomicCoder<Payment> {
    @Override
    public void encode(Payment payment, OutputStream out) throws IOException {
      StringUtf8Coder.of().encode(reversed(payment.account() + " " + payment.amount()), out);
    }

    @Override
    public Payment decode(InputStream in) throws IOException {
      return Payment.of(reversed(StringUtf8Coder.of().decode(in)));
    }

    private static String reversed(String text) {
      return new StringBuilder(text).reverse().toString();
    }
  }

  static final class ParseFn extends DoFn<Payment, KV<String, Long>> {
    static volatile boolean isMended;

    @ProcessElement
    public void process(@Element Payment payment, OutputReceiver<KV<String, Long>> out) {
      String amount = isMended ? payment.amount().replace("one", "1") : payment.amount();
      out.output(KV.of(payment.account(), Long.parseLong(amount)));
    }
  }

  static final class SumFn extends DoFn<KV<String, Long>, String> {
    @StateId("sum")
    final StateSpec<ValueState<Long>> sumSpec = StateSpecs.value();

    @ProcessElement
    public void process(
        @Element KV<String, Long> payment,
        @StateId("sum") ValueState<Long> sum,
        OutputReceiver<String> out) {
      sum.write(requireNonNullElse(sum.read(), 0L) + payment.getValue());
      out.output(payment.getKey() + " " + sum.read());
    }
  }
}

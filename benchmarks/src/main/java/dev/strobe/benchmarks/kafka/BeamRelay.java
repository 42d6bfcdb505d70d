package dev.strobe.benchmarks.kafka;

import static java.util.Objects.requireNonNullElse;

import dev.strobe.benchmarks.job.Engine;
import dev.strobe.benchmarks.job.Job;
import dev.strobe.benchmarks.job.Pipelines;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.coders.VarLongCoder;
import org.apache.beam.sdk.io.kafka.KafkaIO;
import org.apache.beam.sdk.state.StateSpec;
import org.apache.beam.sdk.state.StateSpecs;
import org.apache.beam.sdk.state.ValueState;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.values.KV;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;

/** The job between the topics as a Beam pipeline. It runs until its JVM is ended. */
record BeamRelay(Engine engine, Operation operation, Topics topics) implements Job<String> {
  @Override
  public String run(Path folder) throws IOException {
    Pipeline pipeline = Pipelines.create(engine, /* streaming= */ true, folder);
    pipeline
        .apply(
            KafkaIO.<String, byte[]>read()
                .withBootstrapServers(topics.bootstrapServers())
                .withTopic(topics.input())
                .withKeyDeserializer(StringDeserializer.class)
                .withValueDeserializer(ByteArrayDeserializer.class)
                .withConsumerConfigUpdates(Map.of("auto.offset.reset", "earliest"))
                .withoutMetadata())
        .apply(ParDo.of(operation == Operation.COUNTER ? new AppendCount() : new AppendZero()))
        .apply(
            KafkaIO.<String, byte[]>write()
                .withBootstrapServers(topics.bootstrapServers())
                .withTopic(topics.output())
                .withKeySerializer(StringSerializer.class)
                .withValueSerializer(ByteArraySerializer.class));
    throw new IllegalStateException("The pipeline ended as " + pipeline.run().waitUntilFinish());
  }

  static final class AppendZero extends DoFn<KV<String, byte[]>, KV<String, byte[]>> {
    @ProcessElement
    public void process(
        @Element KV<String, byte[]> record, OutputReceiver<KV<String, byte[]>> output) {
      output.output(KV.of(record.getKey(), Operation.append(record.getValue(), 0)));
    }
  }

  static final class AppendCount extends DoFn<KV<String, byte[]>, KV<String, byte[]>> {
    @StateId("count")
    final StateSpec<ValueState<Long>> countSpec = StateSpecs.value(VarLongCoder.of());

    @ProcessElement
    public void process(
        @Element KV<String, byte[]> record,
        @StateId("count") ValueState<Long> state,
        OutputReceiver<KV<String, byte[]>> output) {
      long count = requireNonNullElse(state.read(), 0L) + 1;
      state.write(count);
      output.output(KV.of(record.getKey(), Operation.append(record.getValue(), count)));
    }
  }
}

package dev.strobe.benchmarks.takeover;

import static java.util.Objects.requireNonNullElse;

import dev.strobe.benchmarks.job.Digest;
import dev.strobe.benchmarks.size.Numbers;
import java.io.IOException;
import java.io.Serializable;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.coders.VarLongCoder;
import org.apache.beam.sdk.io.kafka.KafkaIO;
import org.apache.beam.sdk.state.StateSpec;
import org.apache.beam.sdk.state.StateSpecs;
import org.apache.beam.sdk.state.ValueState;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.MapElements;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.TypeDescriptors;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.LongDeserializer;
import org.apache.kafka.common.serialization.LongSerializer;
import org.jspecify.annotations.Nullable;

/**
 * The job between two topics: it counts each key's records in Beam state. An input record is a key
 * and a serial number. Its output is that number, the count, and the id of the process.
 *
 * @param calls the file of a {@link CallTally}
 */
public record Counting(String bootstrapServers, String input, String output, String calls)
    implements Serializable {
  /** The value of a record that only creates its key. */
  private static final long FILLER = -1;

  private static final long PROCESS = ProcessHandle.current().pid();

  /** How many keys this process has created. */
  static final LongAdder filled = new LongAdder();

  /** The wall clock's time when this process first counted a record, or 0. */
  static final AtomicLong firstCallMillis = new AtomicLong();

  static long key(long index) {
    return Digest.scramble(index);
  }

  /** Gives each key a count of 1, far faster than records from Kafka could. */
  static PCollection<KV<Long, Long>> fill(Pipeline pipeline, long keys) {
    Numbers.releaseUpTo(keys);
    return Numbers.read(pipeline, Long.MAX_VALUE)
        .apply(
            "Fill",
            MapElements.into(TypeDescriptors.kvs(TypeDescriptors.longs(), TypeDescriptors.longs()))
                .via(index -> KV.of(key(index), FILLER)));
  }

  static void awaitFilled(long keys, Runnable requireRunning) throws InterruptedException {
    while (filled.sum() < keys) {
      requireRunning.run();
      Thread.sleep(100);
    }
  }

  static PCollection<KV<Long, byte[]>> count(PCollection<KV<Long, Long>> records, String calls) {
    return records.apply("Count", ParDo.of(new Count(calls)));
  }

  PCollection<KV<Long, Long>> read(Pipeline pipeline) {
    return pipeline.apply(
        "Input",
        KafkaIO.<Long, Long>read()
            .withBootstrapServers(bootstrapServers)
            .withTopic(input)
            .withKeyDeserializerAndCoder(LongDeserializer.class, VarLongCoder.of())
            .withValueDeserializerAndCoder(LongDeserializer.class, VarLongCoder.of())
            .withConsumerConfigUpdates(Map.of("auto.offset.reset", "earliest"))
            .withoutMetadata());
  }

  void countAndWrite(PCollection<KV<Long, Long>> records) {
    count(records, calls)
        .apply(
            "Output",
            KafkaIO.<Long, byte[]>write()
                .withBootstrapServers(bootstrapServers)
                .withTopic(output)
                .withKeySerializer(LongSerializer.class)
                .withValueSerializer(ByteArraySerializer.class));
  }

  record Result(int serial, long count, long process) {
    static Result decode(byte[] value) {
      ByteBuffer in = ByteBuffer.wrap(value);
      return new Result(in.getInt(), in.getLong(), in.getLong());
    }

    byte[] encode() {
      return ByteBuffer.allocate(20).putInt(serial).putLong(count).putLong(process).array();
    }
  }

  static final class Count extends DoFn<KV<Long, Long>, KV<Long, byte[]>> {
    @StateId("count")
    final StateSpec<ValueState<Long>> countSpec = StateSpecs.value(VarLongCoder.of());

    private final String calls;
    private transient @Nullable CallTally tally;

    Count(String calls) {
      this.calls = calls;
    }

    @ProcessElement
    public void process(
        @Element KV<Long, Long> record,
        @StateId("count") ValueState<Long> state,
        OutputReceiver<KV<Long, byte[]>> output)
        throws IOException {
      if (record.getValue() == FILLER) {
        state.write(1L);
        filled.increment();
        return;
      }
      int serial = Math.toIntExact(record.getValue());
      if (tally == null) {
        firstCallMillis.compareAndSet(0, System.currentTimeMillis());
        tally = new CallTally(Path.of(calls));
      }
      tally.add(serial);
      long count = requireNonNullElse(state.read(), 0L) + 1;
      state.write(count);
      output.output(KV.of(record.getKey(), new Result(serial, count, PROCESS).encode()));
    }
  }
}

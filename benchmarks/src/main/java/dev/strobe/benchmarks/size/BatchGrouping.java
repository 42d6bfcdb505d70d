package dev.strobe.benchmarks.size;

import dev.strobe.benchmarks.job.Digest;
import dev.strobe.benchmarks.job.RecordResults;
import dev.strobe.benchmarks.job.Recorder;
import java.nio.ByteBuffer;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.io.GenerateSequence;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.GroupByKey;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.values.KV;

/** A GroupByKey that no combiner shrinks: ten values of 100 bytes for each key. */
record BatchGrouping() implements ScalingWorkload {
  private static final int VALUE_BYTES = 100;
  private static final int VALUES_PER_KEY = 10;

  @Override
  public boolean streaming() {
    return false;
  }

  @Override
  public void addTo(Pipeline pipeline, long events) {
    RecordResults.ofPairs(
        pipeline
            .apply(GenerateSequence.from(0).to(events))
            .apply(ParDo.of(new ToRecord(keys(events))))
            .apply(GroupByKey.create())
            .apply(ParDo.of(new SumValues())));
  }

  @Override
  public Digest expected(long events) {
    return ScalingWorkload.sumsByKey(0, events, keys(events));
  }

  private static long keys(long events) {
    return Math.max(1, events / VALUES_PER_KEY);
  }

  static final class ToRecord extends DoFn<Long, KV<Long, byte[]>> {
    private final long keys;

    ToRecord(long keys) {
      this.keys = keys;
    }

    @StartBundle
    public void startClock() {
      Recorder.beforeFirstEvent();
    }

    @ProcessElement
    public void process(@Element Long number, OutputReceiver<KV<Long, byte[]>> output) {
      ByteBuffer value = ByteBuffer.allocate(VALUE_BYTES).putLong(number);
      // Noise, so that compression cannot make the input fit in memory.
      while (value.remaining() >= Long.BYTES) {
        value.putLong(Digest.pair(value.position(), number) * Digest.scramble(number));
      }
      output.output(KV.of(number % keys, value.array()));
    }
  }

  static final class SumValues extends DoFn<KV<Long, Iterable<byte[]>>, KV<Long, Long>> {
    @ProcessElement
    public void process(
        @Element KV<Long, Iterable<byte[]>> group, OutputReceiver<KV<Long, Long>> output) {
      long sum = 0;
      for (byte[] value : group.getValue()) {
        sum += ByteBuffer.wrap(value).getLong();
      }
      output.output(KV.of(group.getKey(), sum));
    }
  }
}

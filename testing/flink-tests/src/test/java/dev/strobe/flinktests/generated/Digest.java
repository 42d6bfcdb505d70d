package dev.strobe.flinktests.generated;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.coders.CoderRegistry;
import org.apache.beam.sdk.coders.ListCoder;
import org.apache.beam.sdk.coders.VarLongCoder;
import org.apache.beam.sdk.transforms.Combine;
import org.apache.beam.sdk.transforms.SimpleFunction;
import org.apache.beam.sdk.values.KV;

/** One number for many, which changes if one is lost or repeated, but not with their order. */
final class Digest {
  private Digest() {}

  static long of(Iterable<Long> values) {
    long sum = 0;
    for (long value : values) {
      sum += new SplittableRandom(value).nextLong();
    }
    return Math.floorMod(sum, 1_000_000);
  }

  /** Here the order counts. */
  static long inOrder(long... values) {
    return Math.floorMod(Arrays.hashCode(values), 1_000_000);
  }

  static final class OfValues extends SimpleFunction<KV<String, Iterable<Long>>, KV<String, Long>> {
    @Override
    public KV<String, Long> apply(KV<String, Iterable<Long>> group) {
      return KV.of(group.getKey(), of(group.getValue()));
    }
  }

  /** A CombineFn whose accumulator is neither its input nor its output. */
  static final class Fn extends Combine.CombineFn<Long, List<Long>, Long> {
    private static final long serialVersionUID = 1;

    @Override
    public List<Long> createAccumulator() {
      return new ArrayList<>();
    }

    @Override
    public List<Long> addInput(List<Long> values, Long value) {
      values.add(value);
      return values;
    }

    @Override
    public List<Long> mergeAccumulators(Iterable<List<Long>> parts) {
      List<Long> merged = new ArrayList<>();
      parts.forEach(merged::addAll);
      return merged;
    }

    @Override
    public Long extractOutput(List<Long> values) {
      return of(values);
    }

    @Override
    public Coder<List<Long>> getAccumulatorCoder(CoderRegistry registry, Coder<Long> input) {
      return ListCoder.of(VarLongCoder.of());
    }
  }
}

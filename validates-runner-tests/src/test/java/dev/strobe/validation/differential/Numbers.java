package dev.strobe.validation.differential;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.StreamSupport;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.coders.CoderRegistry;
import org.apache.beam.sdk.coders.KvCoder;
import org.apache.beam.sdk.coders.ListCoder;
import org.apache.beam.sdk.coders.StringUtf8Coder;
import org.apache.beam.sdk.coders.VarIntCoder;
import org.apache.beam.sdk.transforms.Combine;
import org.apache.beam.sdk.transforms.MapElements;
import org.apache.beam.sdk.transforms.SerializableFunction;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.TypeDescriptor;

/** Lists of the input's numbers, which show exactly which elements made a result. */
final class Numbers {
  static final Coder<List<Integer>> CODER = ListCoder.of(VarIntCoder.of());

  private Numbers() {}

  static List<Integer> sorted(Iterable<Integer> numbers) {
    return StreamSupport.stream(numbers.spliterator(), false).sorted().toList();
  }

  /** Copies each group, which a runner need not keep readable. */
  static <K> PCollection<KV<String, List<Integer>>> ofGroups(
      PCollection<KV<K, Iterable<Integer>>> groups, SerializableFunction<K, String> name) {
    return groups
        .apply(
            MapElements.into(new TypeDescriptor<KV<String, List<Integer>>>() {})
                .via(group -> KV.of(name.apply(group.getKey()), sorted(group.getValue()))))
        .setCoder(KvCoder.of(StringUtf8Coder.of(), CODER));
  }

  /** It adds to its accumulator in place, and outputs that very list. */
  static final class CollectFn extends Combine.CombineFn<Integer, List<Integer>, List<Integer>> {
    @Override
    public List<Integer> createAccumulator() {
      return new ArrayList<>();
    }

    @Override
    public List<Integer> addInput(List<Integer> numbers, Integer number) {
      numbers.add(number);
      return numbers;
    }

    @Override
    public List<Integer> mergeAccumulators(Iterable<List<Integer>> parts) {
      List<Integer> all = new ArrayList<>();
      parts.forEach(all::addAll);
      return all;
    }

    @Override
    public List<Integer> extractOutput(List<Integer> numbers) {
      return numbers;
    }

    @Override
    public Coder<List<Integer>> getAccumulatorCoder(CoderRegistry registry, Coder<Integer> input) {
      return CODER;
    }
  }
}

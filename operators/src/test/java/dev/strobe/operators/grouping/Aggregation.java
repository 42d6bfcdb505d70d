package dev.strobe.operators.grouping;

import dev.strobe.operators.harness.Seeds;
import java.util.List;
import java.util.Random;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.coders.CoderRegistry;
import org.apache.beam.sdk.coders.ListCoder;
import org.apache.beam.sdk.coders.VarLongCoder;
import org.apache.beam.sdk.transforms.Combine;
import org.apache.beam.sdk.transforms.Sum;

/** What a grouping under test makes of its values. */
enum Aggregation {
  GROUP_BY_KEY,
  SUM,
  CARELESS_LIST;

  static Aggregation any(Random random) {
    return Seeds.pick(random, List.of(values()));
  }

  static Aggregation anyCombine(Random random) {
    return random.nextInt(3) == 0 ? SUM : CARELESS_LIST;
  }

  Reducer<Long, ?> reducer(boolean lifted) {
    Coder<Long> longs = VarLongCoder.of();
    return switch (this) {
      case GROUP_BY_KEY -> new Reducer.Collect<>(longs);
      case SUM -> sum(lifted);
      case CARELESS_LIST ->
          new Reducer.Fold<>(new CarelessListFn(), longs, ListCoder.of(longs), lifted);
    };
  }

  private static Reducer<Long, Long> sum(boolean lifted) {
    Combine.BinaryCombineLongFn fn = Sum.ofLongs();
    Coder<long[]> accumulators =
        fn.getAccumulatorCoder(CoderRegistry.createDefault(), VarLongCoder.of());
    return new Reducer.Fold<>(fn, VarLongCoder.of(), accumulators, lifted);
  }
}

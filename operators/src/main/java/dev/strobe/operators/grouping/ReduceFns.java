package dev.strobe.operators.grouping;

import java.util.Arrays;
import org.apache.beam.runners.core.ReduceFn;
import org.apache.beam.runners.core.ReduceFnRunner;
import org.apache.beam.runners.core.SystemReduceFn;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.transforms.Combine;
import org.apache.beam.sdk.transforms.windowing.BoundedWindow;
import org.apache.beam.sdk.util.AppliedCombineFn;
import org.apache.beam.sdk.values.KV;

/** A {@link Reducer} in the form that {@link ReduceFnRunner} takes. */
final class ReduceFns {
  private ReduceFns() {}

  static <K> ReduceFn<K, ?, ?, BoundedWindow> of(GroupingSpec<K, ?> spec, PipelineOptions options) {
    if (spec.reducer() instanceof Reducer.Fold<?, ?, ?> fold) {
      return combining(spec.keyCoder(), fold, options);
    }
    return SystemReduceFn.buffering(spec.reducer().recordCoder());
  }

  private static <K, InputT, AccumT, OutputT> ReduceFn<K, ?, OutputT, BoundedWindow> combining(
      Coder<K> keyCoder, Reducer.Fold<InputT, AccumT, OutputT> fold, PipelineOptions options) {
    Combine.CombineFn<InputT, AccumT, OutputT> fn = fold.instantiate(options);
    Combine.CombineFn<?, AccumT, OutputT> applied = fold.lifted() ? new OfPartials<>(fn) : fn;
    return SystemReduceFn.combining(
        keyCoder, AppliedCombineFn.withAccumulatorCoder(applied, fold.accumulatorCoder()));
  }

  /** Takes a {@link PreCombiner}'s partial results as its inputs. */
  private static final class OfPartials<AccumT, OutputT>
      extends Combine.CombineFn<KV<Long, AccumT>, AccumT, OutputT> {
    private static final long serialVersionUID = 1L;

    private final Combine.CombineFn<?, AccumT, OutputT> fn;

    OfPartials(Combine.CombineFn<?, AccumT, OutputT> fn) {
      this.fn = fn;
    }

    @Override
    public AccumT createAccumulator() {
      return fn.createAccumulator();
    }

    @Override
    public AccumT addInput(AccumT accumulator, KV<Long, AccumT> partial) {
      return fn.mergeAccumulators(Arrays.asList(accumulator, partial.getValue()));
    }

    @Override
    public AccumT mergeAccumulators(Iterable<AccumT> accumulators) {
      return fn.mergeAccumulators(accumulators);
    }

    @Override
    public OutputT extractOutput(AccumT accumulator) {
      return fn.extractOutput(accumulator);
    }
  }
}

package dev.strobe.operators.grouping;

import dev.strobe.operators.element.Codec;
import dev.strobe.operators.element.KeyedRecords;
import dev.strobe.operators.state.Overflow;
import org.apache.beam.sdk.options.PipelineOptions;

/**
 * The runtime form of a {@link Reducer}, which builds the contents of panes in one task.
 *
 * @param <C> the contents of a pane
 */
interface Reduction<C, OutputT> extends ContentFormat<C> {
  @SuppressWarnings("unchecked") // Each branch has checked the reducer's class, and so its output.
  static <OutputT> Reduction<?, OutputT> of(
      Reducer<?, OutputT> reducer, Overflow overflow, PipelineOptions options) {
    if (reducer instanceof Reducer.Fold<?, ?, OutputT> fold) {
      return new CombineReduction<>(fold, options);
    }
    return (Reduction<?, OutputT>)
        (reducer instanceof Reducer.Join join
            ? new CoGroupReduction(join, overflow)
            : new GroupByKeyReduction<>(Codec.of(reducer.recordCoder()), overflow));
  }

  /** How many elements the record's value stands for. */
  default long countOf(KeyedRecords record) {
    return 1;
  }

  /** Creates contents that have only the record's value. */
  C start(KeyedRecords record);

  C add(C contents, KeyedRecords record);

  /** Creates contents from what Beam's {@code ReduceFn} had buffered. */
  C restore(WindowState.Buffer buffer, int keyGroup);

  /** Merges two contents, neither of which may be used again. */
  C merge(C first, C second);

  /** The output of a pane, after which its contents are discarded. */
  OutputT extract(C contents);

  /** Returns equal contents that can be added to without changing the extracted output. */
  default C detach(C contents, OutputT output) {
    return contents;
  }

  OutputT emptyOutput();

  void discard(C contents);
}

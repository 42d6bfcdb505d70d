package dev.strobe.operators.grouping;

import dev.strobe.operators.cells.CombineOutputs;
import dev.strobe.operators.element.ByteSink;
import dev.strobe.operators.element.ByteSource;
import dev.strobe.operators.element.Codec;
import dev.strobe.operators.element.KeyedRecords;
import dev.strobe.operators.element.SizeEstimator;
import java.util.Arrays;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.transforms.Combine;

/** Combine, with one accumulator of the CombineFn for each pane. */
final class CombineReduction<InputT, AccumT, OutputT> implements Reduction<AccumT, OutputT> {
  private final Combine.CombineFn<InputT, AccumT, OutputT> fn;
  private final Codec<InputT> inputs;
  private final Codec<AccumT> accumulators;
  private final SizeEstimator<AccumT> sizes;
  private final boolean lifted;

  CombineReduction(Reducer.Fold<InputT, AccumT, OutputT> fold, PipelineOptions options) {
    this.fn = fold.instantiate(options);
    this.inputs = Codec.of(fold.inputCoder());
    this.accumulators = Codec.of(fold.accumulatorCoder());
    this.sizes = new SizeEstimator<>(accumulators);
    this.lifted = fold.lifted();
  }

  @Override
  public long countOf(KeyedRecords record) {
    return isPartial(record) ? record.value().readVarLong() : 1;
  }

  @Override
  public AccumT start(KeyedRecords record) {
    return isPartial(record) ? partialOf(record) : add(fn.createAccumulator(), record);
  }

  @Override
  public AccumT add(AccumT accumulator, KeyedRecords record) {
    return isPartial(record)
        ? merge(accumulator, partialOf(record))
        : fn.addInput(accumulator, inputs.read(record.value()));
  }

  @Override
  public AccumT restore(WindowState.Buffer buffer, int keyGroup) {
    return accumulators.fromBytes(buffer.only());
  }

  private boolean isPartial(KeyedRecords record) {
    return lifted || record.holdsPartialResults();
  }

  /** Decodes a partial result. Each window needs its own copy, as merging may change its inputs. */
  private AccumT partialOf(KeyedRecords record) {
    ByteSource value = record.value();
    value.readVarLong();
    return accumulators.read(value);
  }

  @Override
  public AccumT merge(AccumT first, AccumT second) {
    return fn.mergeAccumulators(Arrays.asList(first, second));
  }

  @Override
  public OutputT extract(AccumT accumulator) {
    return fn.extractOutput(accumulator);
  }

  @Override
  public AccumT detach(AccumT accumulator, OutputT output) {
    return CombineOutputs.mayShareWithAccumulator(output)
        ? accumulators.fromBytes(accumulators.toBytes(accumulator))
        : accumulator;
  }

  @Override
  public OutputT emptyOutput() {
    return fn.extractOutput(fn.createAccumulator());
  }

  @Override
  public void discard(AccumT accumulator) {}

  @Override
  public long heapBytes(AccumT accumulator) {
    return sizes.estimate(accumulator);
  }

  @Override
  public void write(AccumT accumulator, ByteSink out) {
    accumulators.writeSized(accumulator, out);
  }

  @Override
  public AccumT read(ByteSource in, int keyGroup) {
    return accumulators.readSized(in);
  }
}

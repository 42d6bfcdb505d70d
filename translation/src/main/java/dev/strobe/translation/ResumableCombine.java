package dev.strobe.translation;

import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.coders.CannotProvideCoderException;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.coders.KvCoder;
import org.apache.beam.sdk.coders.NullableCoder;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.runners.AppliedPTransform;
import org.apache.beam.sdk.runners.PTransformOverride;
import org.apache.beam.sdk.runners.PTransformOverrideFactory.PTransformReplacement;
import org.apache.beam.sdk.transforms.Combine;
import org.apache.beam.sdk.transforms.CombineWithContext;
import org.apache.beam.sdk.transforms.CombineWithContext.CombineFnWithContext;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.GroupByKey;
import org.apache.beam.sdk.transforms.PTransform;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.util.CombineFnUtil;
import org.apache.beam.sdk.util.construction.PTransformReplacements;
import org.apache.beam.sdk.util.construction.SingleInputOutputOverrideFactory;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.PCollectionView;
import org.jspecify.annotations.Nullable;

/**
 * A combine with side inputs that can go on from another runner's accumulators. Like Beam's own
 * expansion, it groups values and combines each pane. But each entry of a group is a pair, which
 * holds an accumulator or else a value.
 */
public final class ResumableCombine<K, V, AccumT, OutputT>
    extends PTransform<PCollection<KV<K, V>>, PCollection<KV<K, OutputT>>> {
  /** The name of its grouping, which no other transform has. */
  public static final String GROUPING = "GroupValuesAndAccumulators";

  private final transient Combine.PerKey<K, V, OutputT> original;
  private final Coder<KV<K, OutputT>> outputCoder;

  private ResumableCombine(
      Combine.PerKey<K, V, OutputT> original, Coder<KV<K, OutputT>> outputCoder) {
    this.original = original;
    this.outputCoder = outputCoder;
  }

  /**
   * Replaces the combines with side inputs whose windows do not merge.
   *
   * @param wanted is asked only if the pipeline has such a combine
   */
  public static void replaceIn(Pipeline pipeline, BooleanSupplier wanted) {
    pipeline.replaceAll(
        List.of(
            PTransformOverride.of(
                applied -> suits(applied) && wanted.getAsBoolean(), new Replacer<>())));
  }

  private static boolean suits(AppliedPTransform<?, ?, ?> applied) {
    return applied.getTransform() instanceof Combine.PerKey<?, ?, ?> combine
        && !combine.getSideInputs().isEmpty()
        && applied.getMainInputs().values().stream()
            .allMatch(
                input ->
                    !input.getWindowingStrategy().needsMerge()
                        && accumulatorCoderOf(combine, input) != null);
  }

  @SuppressWarnings("unchecked") // The function has been applied to this input.
  private static <V> @Nullable Coder<?> accumulatorCoderOf(
      Combine.PerKey<?, V, ?> combine, PCollection<?> input) {
    try {
      Coder<V> values = ((KvCoder<?, V>) input.getCoder()).getValueCoder();
      return ((CombineFnWithContext<V, ?, ?>) CombineFnUtil.toFnWithContext(combine.getFn()))
          .getAccumulatorCoder(input.getPipeline().getCoderRegistry(), values);
    } catch (CannotProvideCoderException noRunnerHasStoredAny) {
      return null;
    }
  }

  @Override
  @SuppressWarnings("unchecked") // The function has been applied to this input.
  public PCollection<KV<K, OutputT>> expand(PCollection<KV<K, V>> input) {
    KvCoder<K, V> pairs = (KvCoder<K, V>) input.getCoder();
    Coder<AccumT> accumulators =
        (Coder<AccumT>) Objects.requireNonNull(accumulatorCoderOf(original, input));
    var fn =
        (CombineFnWithContext<V, AccumT, OutputT>) CombineFnUtil.toFnWithContext(original.getFn());
    TagFn<K, V, AccumT> tag = new TagFn<>(pairs, accumulators);
    return input
        .apply("Tag", ParDo.of(tag))
        .setCoder(KvCoder.of(pairs.getKeyCoder(), tag.entryCoder()))
        .apply(GROUPING, GroupByKey.create())
        .apply(
            "Combine.GroupedValues",
            ParDo.of(new MergeFn<K, V, AccumT, OutputT>(fn))
                .withSideInputs(original.getSideInputs()))
        .setCoder(outputCoder);
  }

  /** Makes an entry of each value. It also tells an import the combine's coders. */
  public static final class TagFn<K, V, AccumT>
      extends DoFn<KV<K, V>, KV<K, KV<@Nullable V, @Nullable AccumT>>> {
    public final KvCoder<K, V> inputCoder;
    public final Coder<AccumT> accumulatorCoder;

    private TagFn(KvCoder<K, V> inputCoder, Coder<AccumT> accumulatorCoder) {
      this.inputCoder = inputCoder;
      this.accumulatorCoder = accumulatorCoder;
    }

    public Coder<KV<@Nullable V, @Nullable AccumT>> entryCoder() {
      return KvCoder.of(
          NullableCoder.of(inputCoder.getValueCoder()), NullableCoder.of(accumulatorCoder));
    }

    @ProcessElement
    public void process(ProcessContext context) {
      KV<K, V> element = context.element();
      context.output(KV.of(element.getKey(), KV.of(element.getValue(), null)));
    }
  }

  private static final class MergeFn<K, V, AccumT, OutputT>
      extends DoFn<KV<K, Iterable<KV<@Nullable V, @Nullable AccumT>>>, KV<K, OutputT>> {
    private final CombineFnWithContext<V, AccumT, OutputT> fn;

    MergeFn(CombineFnWithContext<V, AccumT, OutputT> fn) {
      this.fn = fn;
    }

    @ProcessElement
    @SuppressWarnings("NullAway") // A value is null only if the function's input may be.
    public void process(ProcessContext call) {
      CombineWithContext.Context context = new CallContext(call);
      AccumT total = fn.createAccumulator(context);
      for (KV<@Nullable V, @Nullable AccumT> entry : call.element().getValue()) {
        total =
            entry.getValue() == null
                ? fn.addInput(total, entry.getKey(), context)
                : fn.mergeAccumulators(Arrays.asList(total, entry.getValue()), context);
      }
      call.output(KV.of(call.element().getKey(), fn.extractOutput(total, context)));
    }
  }

  private static final class CallContext extends CombineWithContext.Context {
    private final DoFn<?, ?>.ProcessContext call;

    CallContext(DoFn<?, ?>.ProcessContext call) {
      this.call = call;
    }

    @Override
    public PipelineOptions getPipelineOptions() {
      return call.getPipelineOptions();
    }

    @Override
    public <T> T sideInput(PCollectionView<T> view) {
      return call.sideInput(view);
    }
  }

  private static final class Replacer<K, V, OutputT>
      extends SingleInputOutputOverrideFactory<
          PCollection<KV<K, V>>, PCollection<KV<K, OutputT>>, Combine.PerKey<K, V, OutputT>> {
    @Override
    public PTransformReplacement<PCollection<KV<K, V>>, PCollection<KV<K, OutputT>>>
        getReplacementTransform(
            AppliedPTransform<
                    PCollection<KV<K, V>>,
                    PCollection<KV<K, OutputT>>,
                    Combine.PerKey<K, V, OutputT>>
                applied) {
      return PTransformReplacement.of(
          PTransformReplacements.getSingletonMainInput(applied),
          new ResumableCombine<>(
              applied.getTransform(),
              PTransformReplacements.getSingletonMainOutput(applied).getCoder()));
    }
  }
}

package dev.strobe.operators.source;

import dev.strobe.connector.source.InputGaps;
import dev.strobe.connector.source.SourceAdapterProvider;
import dev.strobe.connector.source.SourceContext;
import dev.strobe.execution.operator.JobResources;
import dev.strobe.execution.operator.Operator;
import dev.strobe.execution.operator.OperatorContext;
import dev.strobe.execution.operator.OperatorFactory;
import dev.strobe.execution.plan.Splitter;
import dev.strobe.operators.shared.BeamResources;
import dev.strobe.operators.shared.Connectors;
import dev.strobe.operators.shared.SourceEnds;
import java.io.IOException;
import java.io.Serializable;
import java.util.List;
import java.util.function.Supplier;
import org.apache.beam.sdk.options.PipelineOptions;
import org.jspecify.annotations.Nullable;

/**
 * Splits an unbounded source, and creates the operators that read it.
 *
 * @param withIds whether to emit each record as the value of its id, for de-duplication
 * @param availableNow whether to read only what the source held when the job started
 * @param idleTimeoutMillis after how long without a record a split follows the others' watermark
 */
public record UnboundedSpec(
    String transform,
    SplitStrategy strategy,
    boolean withIds,
    boolean availableNow,
    InputGaps gaps,
    @Nullable Long idleTimeoutMillis)
    implements OperatorFactory, Splitter {

  @Override
  public String describe() {
    return "reads an unbounded source, with a task for each split";
  }

  @Override
  public void prepare() {
    strategy.validate();
  }

  @Override
  public void warmUp(int parallelism) throws Exception {
    for (SourceAdapterProvider provider : Connectors.all(SourceAdapterProvider.class).toList()) {
      provider.warmUp(strategy.source());
    }
  }

  @Override
  public Operator create(OperatorContext context) {
    return context.splits().isEmpty() ? new Operator() {} : new UnboundedRead(this, context);
  }

  @Override
  public List<byte[]> split(int parallelism, JobResources resources) throws Exception {
    return splitFrom(List.of(), parallelism, BeamResources.of(resources));
  }

  @Override
  public List<byte[]> resume(List<byte[]> saved, int parallelism, JobResources resources)
      throws Exception {
    List<UnboundedSplit> old = saved.stream().map(UnboundedSplit::decode).toList();
    if (old.stream().allMatch(UnboundedSplit::hasEnded)) {
      return encode(old.stream().map(split -> split.withSource(new byte[0])).toList());
    }
    return splitFrom(old, parallelism, BeamResources.of(resources));
  }

  @Override
  public void checkReadable(List<byte[]> saved) throws IOException {

    for (byte[] bytes : saved) {
      UnboundedSplit split = UnboundedSplit.decode(bytes);
      if (!split.hasEnded()) {
        strategy.checkReadable(split);
      }
    }
  }

  @Override
  public boolean needsTaskPerSplit() {
    return true;
  }

  SourceContext contextIn(BeamResources resources) {
    return new Context(resources.options(), gaps, availableNow, resources.sourceEnds());
  }

  private record Context(
      PipelineOptions options, InputGaps gaps, boolean availableNow, SourceEnds ends)
      implements SourceContext {
    @Override
    public <T extends Serializable> T shared(Class<T> type, Supplier<T> initial) {
      return ends.of(gaps.transform(), type, initial);
    }

    /** Leaves out the options, which may hold secrets, since an adapter may log its context. */
    @Override
    public String toString() {
      return "the context of " + gaps.transform();
    }
  }

  private List<byte[]> splitFrom(
      List<UnboundedSplit> saved, int parallelism, BeamResources resources) throws Exception {
    return encode(
        resources
            .metrics()
            .record(transform, () -> strategy.split(saved, parallelism, contextIn(resources))));
  }

  private static List<byte[]> encode(List<UnboundedSplit> splits) {
    return splits.stream().map(UnboundedSplit::encode).toList();
  }
}

package dev.strobe.operators.source;

import static dev.strobe.execution.operator.Time.END_OF_TIME;
import static dev.strobe.execution.operator.Time.START_OF_TIME;
import static java.util.Objects.requireNonNull;

import dev.strobe.execution.operator.Operator;
import dev.strobe.execution.operator.OperatorContext;
import dev.strobe.execution.operator.OperatorFactory;
import dev.strobe.execution.operator.Services;
import dev.strobe.execution.plan.Splitter;
import dev.strobe.operators.job.JobMetrics;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.beam.sdk.coders.CoderException;
import org.apache.beam.sdk.io.UnboundedSource;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.util.SerializableUtils;
import org.jspecify.annotations.Nullable;

/**
 * Both divides an unbounded source and makes the operators that read it.
 *
 * @param withIds whether to emit each record as the value of its id, for de-duplication
 * @param availableNow whether to read only what the source held when the job started
 * @param idleTimeoutMillis after how long without a record a split follows the others' watermark
 */
public record UnboundedSpec(
    String transform,
    UnboundedSource<?, ?> source,
    boolean withIds,
    boolean availableNow,
    @Nullable Long idleTimeoutMillis)
    implements OperatorFactory, Splitter {

  /** A reader cannot stop one of its partitions, so each of up to this many gets its own reader. */
  private static final int SPLITS_FOR_EXACT_ENDS = 64;

  public static boolean knowsItsEnd(UnboundedSource<?, ?> source) {
    return SourceAdapter.of(source) instanceof SourceAdapter.WithEnds;
  }

  @Override
  public String describe() {
    return "reads an unbounded source, with a task for each split";
  }

  @Override
  public Operator create(OperatorContext context) {
    return context.splits().isEmpty() ? new Operator() {} : new UnboundedRead<>(this, context);
  }

  @Override
  public List<byte[]> split(int parallelism, Services services) throws Exception {
    PipelineOptions options = services.get(PipelineOptions.class);
    SourceAdapter.Position start = new SourceAdapter.Position(START_OF_TIME, null);
    if (availableNow) {
      return place(List.of(start), parallelism, services);
    }
    List<byte[]> splits = new ArrayList<>();
    for (UnboundedSource<?, ?> split :
        services
            .get(JobMetrics.class)
            .record(transform, () -> source.split(parallelism, options))) {
      splits.add(encode(splits.size(), new SourceAdapter.Placed(split, start)));
    }
    return splits;
  }

  @Override
  public List<byte[]> resume(List<byte[]> saved, int parallelism, Services services)
      throws Exception {
    List<UnboundedSplit> old = saved.stream().map(UnboundedSplit::decode).toList();
    if (SourceAdapter.of(source) == null
        || old.stream().allMatch(split -> split.watermark() >= END_OF_TIME)) {
      return saved;
    }
    List<SourceAdapter.Position> positions = new ArrayList<>();
    for (UnboundedSplit split : old) {
      positions.add(new SourceAdapter.Position(split.watermark(), split.decodeMark(source)));
    }
    return place(positions, parallelism, services);
  }

  private List<byte[]> place(
      List<SourceAdapter.Position> positions, int parallelism, Services services) throws Exception {
    SourceAdapter adapter = requireNonNull(SourceAdapter.of(source));
    PipelineOptions options = services.get(PipelineOptions.class);
    int wanted = availableNow ? Math.max(parallelism, SPLITS_FOR_EXACT_ENDS) : parallelism;
    List<SourceAdapter.Placed> placed =
        services
            .get(JobMetrics.class)
            .record(transform, () -> adapter.place(source, positions, wanted, options));
    if (availableNow) {
      placed = ((SourceAdapter.WithEnds) adapter).findEnds(source, placed, endsIn(services));
    }
    List<byte[]> splits = new ArrayList<>();
    for (SourceAdapter.Placed each : placed) {
      splits.add(encode(splits.size(), each));
    }
    return splits;
  }

  /** What a split at this mark has yet to read, or null if it reads for ever. */
  @Nullable Backlog backlogFrom(UnboundedSource.@Nullable CheckpointMark mark, Services services) {
    return availableNow && SourceAdapter.of(source) instanceof SourceAdapter.WithEnds adapter
        ? adapter.backlogFrom(requireNonNull(mark), endsIn(services))
        : null;
  }

  private Map<String, Long> endsIn(Services services) {
    return services.get(SourceEnds.class).of(transform);
  }

  @Override
  public void checkReadable(List<byte[]> saved) throws CoderException {
    boolean hasAdapter = SourceAdapter.of(source) != null;
    for (byte[] bytes : saved) {
      UnboundedSplit split = UnboundedSplit.decode(bytes);
      if (split.watermark() < END_OF_TIME) {
        UnboundedSource<?, ?> owner = hasAdapter ? source : split.decodeSource(transform);
        var unused = split.decodeMark(owner);
      }
    }
  }

  private static byte[] encode(int index, SourceAdapter.Placed placed) throws CoderException {
    return UnboundedSplit.at(
            index,
            placed.position().watermark(),
            placed.split(),
            SerializableUtils.serializeToByteArray(placed.split()),
            placed.position().mark())
        .encode();
  }

  @Override
  public boolean needsTaskPerSplit() {
    return true;
  }
}

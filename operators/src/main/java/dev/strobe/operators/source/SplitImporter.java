package dev.strobe.operators.source;

import static dev.strobe.execution.operator.Timestamps.END_OF_TIME;

import dev.strobe.connector.FieldAccess;
import dev.strobe.connector.source.SourceAdapter;
import dev.strobe.execution.plan.Plan;
import dev.strobe.operators.beam.BeamInternals;
import dev.strobe.operators.beam.BeamInternals.JavaClass;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.io.BoundedSource;
import org.apache.beam.sdk.io.Source;
import org.apache.beam.sdk.io.UnboundedSource;
import org.apache.beam.sdk.io.UnboundedSource.CheckpointMark;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.util.CoderUtils;

/**
 * Turns the splits that another runner has saved into those that a commit holds. That runner has
 * saved only the splits that had not ended. Its methods throw {@link SourceMismatch} for the splits
 * of another source.
 *
 * @param accepts whether the user accepts a change of the named setting
 */
public record SplitImporter(Predicate<String> accepts, PipelineOptions options) {
  private static final byte[] NO_SOURCE = new byte[0];

  public List<byte[]> convert(BoundedRead.Spec spec, List<? extends ForeignSplit> saved)
      throws IOException {
    ForeignSettings settings = new ForeignSettings(spec.transform(), spec.source(), accepts);
    List<byte[]> splits = new ArrayList<>();
    for (ForeignSplit split : saved) {
      if (!(split.source() instanceof BoundedSource<?> source)) {
        throw SourceMismatch.ofClass(split, spec.source(), null);
      }
      // A bounded split's class often has nothing to do with its source's.
      splits.add(spec.codec().encode(spec.codec().decode(settings.codecOf(source).encode(source))));
    }
    return splits;
  }

  public List<byte[]> convert(UnboundedSpec spec, List<? extends ForeignSplit> saved)
      throws IOException {
    List<UnboundedSplit> splits;
    if (saved.isEmpty()) {
      splits = List.of(ended(0));
    } else if (spec.strategy() instanceof AdaptedSplits<?> adapted) {
      splits = adapt(adapted, saved);
    } else {
      StoredSplits stored = (StoredSplits) spec.strategy();
      splits =
          JavaClass.SEQUENCE_SOURCE.isClassOf(stored.source)
              ? ofSequence(stored.source, saved)
              : store(spec.transform(), stored, saved);
    }
    return splits.stream().map(UnboundedSplit::encode).toList();
  }

  private <MarkT extends CheckpointMark> List<UnboundedSplit> adapt(
      AdaptedSplits<MarkT> strategy, List<? extends ForeignSplit> saved) throws IOException {
    SourceAdapter<MarkT> adapter = strategy.adapter();
    List<UnboundedSplit> splits = new ArrayList<>();
    List<MarkT> marks = new ArrayList<>();
    for (ForeignSplit split : saved) {
      requireClassOf(strategy.source(), split);
      CheckpointMark own = split.mark(strategy.source().getCheckpointMarkCoder());
      MarkT mark;
      try {
        mark = adapter.importSplit(() -> sourceOf(split), own);
      } catch (UncheckedIOException e) {
        throw e.getCause();
      }
      UnboundedSplit unstarted =
          UnboundedSplit.unstarted(splits.size(), split.watermark(), NO_SOURCE);
      splits.add(mark == null ? unstarted : unstarted.at(mark, adapter.markCoder()));
      if (mark != null) {
        marks.add(mark);
      }
    }
    if (!marks.isEmpty() && marks.stream().noneMatch(adapter::selects)) {
      throw new SourceMismatch(
          "the source no longer reads what it has read (" + splits.get(0).position() + ")", null);
    }
    return splits;
  }

  /** Split i of n starts at the sequence's i-th number, and takes every n-th. */
  private static List<UnboundedSplit> ofSequence(
      UnboundedSource<?, ?> source, List<? extends ForeignSplit> saved) throws IOException {
    long first = numberOf(source, BeamInternals.SEQUENCE_START);
    long step = numberOf(source, BeamInternals.SEQUENCE_STRIDE);
    requireClassOf(source, saved.get(0));
    long count = saved.get(0).number(BeamInternals.SEQUENCE_STRIDE).orElse(0) / step;
    requireTasks(count);
    Map<Integer, UnboundedSplit> splits = new HashMap<>();
    for (ForeignSplit split : saved) {
      long index = (split.number(BeamInternals.SEQUENCE_START).orElse(-1) - first) / step;
      Coder<?> coder = source.getCheckpointMarkCoder();
      Object mark = split.mark(coder);
      if (index < 0 || index >= count || splits.containsKey((int) index)) {
        throw new SourceMismatch("the sequence starts at another number", null);
      }
      UnboundedSplit unstarted =
          UnboundedSplit.unstarted((int) index, split.watermark(), NO_SOURCE);
      splits.put((int) index, mark == null ? unstarted : unstarted.at(mark, coder));
    }
    return IntStream.range(0, (int) count).mapToObj(i -> splits.getOrDefault(i, ended(i))).toList();
  }

  private List<UnboundedSplit> store(
      String transform, StoredSplits strategy, List<? extends ForeignSplit> saved)
      throws IOException {
    requireTasks(saved.size());
    ForeignSettings settings = new ForeignSettings(transform, strategy.source, accepts);
    List<Source<?>> sources = new ArrayList<>();
    for (ForeignSplit split : saved) {
      settings.checkClass(split);
      if (!(split.source() instanceof UnboundedSource<?, ?> source)) {
        throw SourceMismatch.ofClass(split, strategy.source, null);
      }
      sources.add(source);
    }
    settings.checkTexts(sources, options);
    settings.checkOthers(sources, options);
    List<UnboundedSplit> splits = new ArrayList<>();
    for (int i = 0; i < saved.size(); i++) {
      UnboundedSource<?, ?> source = (UnboundedSource<?, ?>) sources.get(i);
      splits.add(renew(i, saved.get(i), source, settings.codecOf(source), strategy.codec));
    }
    return splits;
  }

  /** Writes with the old secrets and reads with the new ones, as happens across an upgrade. */
  private static <MarkT extends CheckpointMark> UnboundedSplit renew(
      int index,
      ForeignSplit saved,
      UnboundedSource<?, MarkT> source,
      SplitCodec old,
      SplitCodec codec)
      throws IOException {
    byte[] renewed = codec.encode(codec.decode(old.encode(source)));
    UnboundedSplit split = UnboundedSplit.unstarted(index, saved.watermark(), renewed);
    Coder<MarkT> own = source.getCheckpointMarkCoder();
    MarkT mark = own == null ? null : saved.mark(own);
    if (mark == null) {
      return split;
    }
    Coder<MarkT> coder = codec.forMarks(source);
    byte[] masked = CoderUtils.encodeToByteArray(old.forMarks(source), mark);
    return split.at(CoderUtils.decodeFromByteArray(coder, masked), coder);
  }

  private static UnboundedSplit ended(int index) {
    return new UnboundedSplit(index, END_OF_TIME, "ended", NO_SOURCE, null);
  }

  private static void requireClassOf(Source<?> source, ForeignSplit split) throws SourceMismatch {
    if (!source.getClass().getName().equals(split.className())) {
      throw SourceMismatch.ofClass(split, source, null);
    }
  }

  private static void requireTasks(long splits) throws SourceMismatch {
    if (splits > Plan.KEY_GROUPS) {
      throw new SourceMismatch(
          "the source has %d splits, but may have at most %d".formatted(splits, Plan.KEY_GROUPS),
          null);
    }
  }

  private static long numberOf(Object source, String field) {
    FieldAccess fields = FieldAccess.DEFAULT;
    return (Long) Objects.requireNonNull(fields.get(fields.find(source.getClass(), field), source));
  }

  private static UnboundedSource<?, ?> sourceOf(ForeignSplit split) {
    try {
      return (UnboundedSource<?, ?>) split.source();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}

package dev.strobe.operators.source;

import static dev.strobe.execution.operator.Timestamps.END_OF_TIME;
import static dev.strobe.execution.operator.Timestamps.START_OF_TIME;

import java.io.IOException;
import org.apache.beam.sdk.io.UnboundedSource;
import org.apache.beam.sdk.io.UnboundedSource.CheckpointMark;
import org.apache.beam.sdk.options.PipelineOptions;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Finds the watermark that a split had reached, if another runner has saved only its mark. */
public final class ImpliedWatermarks {
  private static final Logger LOG = LoggerFactory.getLogger(ImpliedWatermarks.class);

  private ImpliedWatermarks() {}

  /** It starts no reader, and is never later than the split's own watermark would be. */
  public static long of(UnboundedSpec spec, byte[] encodedSplit, PipelineOptions options)
      throws IOException {
    UnboundedSplit split = UnboundedSplit.decode(encodedSplit);
    if (split.watermark() > START_OF_TIME || split.mark() == null) {
      return split.watermark();
    } else if (spec.strategy() instanceof AdaptedSplits<?> adapted) {
      return Math.max(START_OF_TIME, ofAdapted(adapted, split));
    }
    // A sequence is never late, and its splits are not stored.
    return spec.strategy() instanceof StoredSplits stored && split.source().length > 0
        ? ofStored(
            (UnboundedSource<?, ?>) stored.codec.decode(split.source()),
            stored.codec,
            split,
            options)
        : START_OF_TIME;
  }

  private static <MarkT extends CheckpointMark> long ofAdapted(
      AdaptedSplits<MarkT> strategy, UnboundedSplit split) throws IOException {
    MarkT mark = split.decodeMark(strategy.adapter().markCoder());
    return mark == null ? START_OF_TIME : strategy.adapter().watermarkOf(mark);
  }

  /**
   * A reader that has started has already moved its watermark past its first record, so only one
   * that has not can tell. Beam does not oblige it to, and it may answer with the time of day. So
   * an answer counts only if a reader without the mark, which is asked later, gives an earlier one.
   */
  private static <MarkT extends CheckpointMark> long ofStored(
      UnboundedSource<?, MarkT> source,
      SplitCodec codec,
      UnboundedSplit split,
      PipelineOptions options)
      throws IOException {
    MarkT mark = split.decodeMark(codec.forMarks(source));
    try {
      long resumed = ask(source, mark, options);
      return resumed > START_OF_TIME
              && resumed < END_OF_TIME
              && ask(source, null, options) < resumed
          ? resumed
          : START_OF_TIME;
    } catch (IOException | RuntimeException e) {
      LOG.debug("A reader of {} has no watermark before it starts", source.getClass(), e);
      return START_OF_TIME;
    }
  }

  private static <MarkT extends CheckpointMark> long ask(
      UnboundedSource<?, MarkT> source, @Nullable MarkT mark, PipelineOptions options)
      throws IOException {
    try (UnboundedSource.UnboundedReader<?> reader = source.createReader(options, mark)) {
      return reader.getWatermark().getMillis();
    }
  }
}

package dev.strobe.kinesissource;

import static java.util.Objects.requireNonNull;

import dev.strobe.connector.source.AvailableInput;
import dev.strobe.connector.source.ReaderContext;
import dev.strobe.connector.source.SourceAdapter;
import dev.strobe.connector.source.SourceContext;
import dev.strobe.connector.source.SourceSplit;
import java.util.List;
import java.util.function.Supplier;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.io.UnboundedSource;
import org.apache.beam.sdk.io.UnboundedSource.CheckpointMark;
import org.apache.beam.sdk.io.UnboundedSource.UnboundedReader;
import org.apache.beam.sdk.io.aws2.kinesis.KinesisRecord;
import org.jspecify.annotations.Nullable;

/**
 * The adapter for KinesisIO's source. A checkpoint holds only a position for each shard, and none
 * of the source's settings.
 */
record KinesisAdapter(UnboundedSource<?, ?> source) implements SourceAdapter.WithEnds<KinesisMark> {
  @Override
  public void validate() {
    KinesisIoInternals.check(source.getClass().getClassLoader());
    var unused = KinesisSettings.of(source);
  }

  /** A second subscription of an enhanced fan-out's consumer would end the first. */
  @Override
  public boolean makePassive() {
    return KinesisSettings.of(source).consumerArn() == null;
  }

  @Override
  public Coder<KinesisMark> markCoder() {
    return new KinesisMark.Coder();
  }

  @Override
  public KinesisMark importMark(CheckpointMark own) {
    return ImportedMarks.convert(own);
  }

  /** A split that was never started has its shards in its source. */
  @Override
  public KinesisMark importSplit(
      Supplier<UnboundedSource<?, ?>> split, @Nullable CheckpointMark own) {
    return ImportedMarks.convert(own == null ? KinesisIoInternals.FIRST_MARK.of(split.get()) : own);
  }

  @Override
  public List<SourceSplit<KinesisMark>> split(
      List<SourceSplit<KinesisMark>> saved, int parallelism, SourceContext context) {
    KinesisSettings settings = KinesisSettings.of(source);
    try (KinesisStream stream = new KinesisStream(settings, context.options())) {
      return new KinesisSplitter(settings, stream, context).split(saved, parallelism);
    }
  }

  @Override
  @SuppressWarnings("unchecked") // The provider has checked the source's class.
  public KinesisReader createReader(SourceSplit<KinesisMark> split, ReaderContext context) {
    KinesisMark mark = requireNonNull(split.mark());
    if (mark.positions().stream()
        .anyMatch(position -> !position.finished() && !position.hasRead())) {
      // After a crash, such a shard would start at another time.
      context.startAfterCommit();
    }
    return new KinesisReader((UnboundedSource<KinesisRecord, ?>) source, mark, context);
  }

  @Override
  public AvailableInput availableInput(
      SourceSplit<KinesisMark> split, UnboundedReader<?> reader, SourceContext context) {
    return (KinesisReader) reader;
  }
}

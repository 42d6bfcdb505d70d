package dev.strobe.operators.source;

import dev.strobe.connector.source.ReaderContext;
import dev.strobe.connector.source.RecordParser;
import dev.strobe.connector.source.SourceAdapter;
import dev.strobe.connector.source.SourceContext;
import dev.strobe.connector.source.SourceSplit;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.beam.sdk.io.UnboundedSource;
import org.apache.beam.sdk.io.UnboundedSource.CheckpointMark;
import org.jspecify.annotations.Nullable;

/** Splits a source through its {@link SourceAdapter} at each start, and stores only marks. */
record AdaptedSplits<MarkT extends CheckpointMark>(
    UnboundedSource<?, ?> source, SplitCodec codec, SourceAdapter<MarkT> adapter)
    implements SplitStrategy {
  @Override
  public boolean knowsItsEnd() {
    return adapter instanceof SourceAdapter.WithEnds;
  }

  @Override
  public boolean makePassive() {
    return adapter.makePassive();
  }

  @Override
  public void validate() {
    adapter.validate();
  }

  @Override
  public List<UnboundedSplit> split(
      List<UnboundedSplit> saved, int parallelism, SourceContext context) throws Exception {
    List<SourceSplit<MarkT>> decoded = new ArrayList<>();
    for (UnboundedSplit split : saved) {
      decoded.add(decode(split));
    }
    List<UnboundedSplit> splits = new ArrayList<>();
    for (SourceSplit<MarkT> split : adapter.split(decoded, parallelism, context)) {
      UnboundedSplit unstarted =
          UnboundedSplit.unstarted(splits.size(), split.watermark(), new byte[0]);
      MarkT mark = split.mark();
      splits.add(mark == null ? unstarted : unstarted.at(mark, adapter.markCoder()));
    }
    return splits;
  }

  @Override
  public void checkReadable(UnboundedSplit split) throws IOException {
    var unused = decode(split);
  }

  @Override
  public Opened open(UnboundedSplit stored, ReaderContext context) throws IOException {
    SourceSplit<MarkT> split = decode(stored);
    UnboundedSource.UnboundedReader<?> reader = adapter.createReader(split, context);
    return new Opened(
        reader,
        adapter.markCoder(),
        context.availableNow() && adapter instanceof SourceAdapter.WithEnds<MarkT> ends
            ? ends.availableInput(split, reader, context)
            : null);
  }

  @Override
  public Optional<RecordParser> newParser() {
    return adapter.newParser();
  }

  @Override
  public boolean hidesAnEmptyBacklog() {
    return adapter.hidesAnEmptyBacklog();
  }

  @Override
  public @Nullable String positionOf(Object record) {
    return adapter.positionOf(record);
  }

  /** A split that was stored without the adapter holds its source, and that source's own mark. */
  SourceSplit<MarkT> decode(UnboundedSplit split) throws IOException {
    if (split.source().length == 0) {
      return new SourceSplit<>(split.decodeMark(adapter.markCoder()), split.watermark());
    }
    CheckpointMark own = split.decodeMark(codec.forMarks(source));
    MarkT mark =
        adapter.importSplit(() -> (UnboundedSource<?, ?>) codec.decode(split.source()), own);
    return new SourceSplit<>(mark, split.watermark());
  }
}

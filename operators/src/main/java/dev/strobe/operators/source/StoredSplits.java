package dev.strobe.operators.source;

import static dev.strobe.execution.operator.Timestamps.START_OF_TIME;

import dev.strobe.connector.source.ReaderContext;
import dev.strobe.connector.source.SourceContext;
import dev.strobe.operators.layout.Fingerprint;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.io.UnboundedSource;
import org.apache.beam.sdk.options.PipelineOptions;

/**
 * Keeps a source's first splits in the checkpoint. Beam does not promise that a source splits the
 * same way twice, and a mark means something only to the split that made it.
 */
class StoredSplits implements SplitStrategy {

  /** Splits again at each start, for a source that always gives the same splits for a count. */
  static final class SplitAnew extends StoredSplits {

    SplitAnew(UnboundedSource<?, ?> source, SplitCodec codec) {
      super(source, codec);
    }

    @Override
    public Optional<Fingerprint> fingerprint() {
      return Optional.empty();
    }

    @Override
    List<UnboundedSplit> resume(List<UnboundedSplit> saved, SourceContext context)
        throws Exception {
      return split(List.of(), saved.size(), context).stream()
          .map(split -> saved.get(split.index()).withSource(split.source()))
          .toList();
    }

    @Override
    public void checkReadable(UnboundedSplit split) throws IOException {
      var unused = split.decodeMark(source.getCheckpointMarkCoder());
    }
  }

  final UnboundedSource<?, ?> source;
  final SplitCodec codec;

  StoredSplits(UnboundedSource<?, ?> source, SplitCodec codec) {
    this.source = source;
    this.codec = codec;
  }

  @Override
  public UnboundedSource<?, ?> source() {
    return source;
  }

  @Override
  public Optional<Fingerprint> fingerprint() {
    return Optional.of(Fingerprint.of(codec.copyWithoutSecrets(source)));
  }

  @Override
  public List<UnboundedSplit> split(
      List<UnboundedSplit> saved, int parallelism, SourceContext context) throws Exception {
    if (!saved.isEmpty()) {
      return resume(saved, context);
    }
    List<UnboundedSplit> splits = new ArrayList<>();
    for (UnboundedSource<?, ?> split : source.split(parallelism, context.options())) {
      splits.add(UnboundedSplit.unstarted(splits.size(), START_OF_TIME, codec.encode(split)));
    }
    return splits;
  }

  List<UnboundedSplit> resume(List<UnboundedSplit> saved, SourceContext context) throws Exception {
    return saved.stream()
        .map(
            split -> split.withSource(split.hasEnded() ? new byte[0] : codec.renew(split.source())))
        .toList();
  }

  @Override
  public void checkReadable(UnboundedSplit split) throws IOException {
    var unused = split.decodeMark(codec.forMarks(sourceOf(split)));
  }

  @Override
  public Opened open(UnboundedSplit split, ReaderContext context) throws IOException {
    return open(sourceOf(split), split, context.options());
  }

  private <MarkT extends UnboundedSource.CheckpointMark> Opened open(
      UnboundedSource<?, MarkT> source, UnboundedSplit split, PipelineOptions options)
      throws IOException {
    Coder<MarkT> coder = codec.forMarks(source);
    return new Opened(source.createReader(options, split.decodeMark(coder)), coder, null);
  }

  private UnboundedSource<?, ?> sourceOf(UnboundedSplit split) {
    return (UnboundedSource<?, ?>) codec.decode(split.source());
  }
}

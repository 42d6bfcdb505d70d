package dev.strobe.operators.source;

import dev.strobe.connector.source.SourceAdapterProvider;
import dev.strobe.connector.source.SourceMove;
import dev.strobe.connector.source.SourceMover;
import dev.strobe.connector.source.SourceSplit;
import dev.strobe.execution.operator.OperatorFactory;
import dev.strobe.operators.shared.Connectors;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.beam.sdk.io.UnboundedSource.CheckpointMark;

/** Moves the stored splits of an unbounded source, through its connector. */
public final class SplitMover<MarkT extends CheckpointMark> {
  private final AdaptedSplits<MarkT> splits;
  private final SourceMover<MarkT> mover;

  @SuppressWarnings("unchecked") // A provider's mover takes the marks of its adapter.
  private SplitMover(AdaptedSplits<MarkT> splits, SourceMover<?> mover) {
    this.splits = splits;
    this.mover = (SourceMover<MarkT>) mover;
  }

  /** Returns empty unless the step reads a source that can be moved. */
  public static Optional<SplitMover<?>> of(OperatorFactory step) {
    if (!(step instanceof UnboundedSpec spec
        && spec.strategy() instanceof AdaptedSplits<?> adapted)) {
      return Optional.empty();
    }
    return Connectors.all(SourceAdapterProvider.class)
        .filter(provider -> provider.adapterFor(adapted.source()).isPresent())
        .findFirst()
        .flatMap(provider -> provider.moverFor(adapted.source()))
        .map(mover -> new SplitMover<>(adapted, mover));
  }

  public List<byte[]> move(List<byte[]> saved, SourceMove move) {
    try {
      List<SourceSplit<MarkT>> decoded = new ArrayList<>();
      for (byte[] bytes : saved) {
        decoded.add(splits.decode(UnboundedSplit.decode(bytes)));
      }
      List<byte[]> moved = new ArrayList<>();
      for (SourceSplit<MarkT> split : mover.move(decoded, move)) {
        UnboundedSplit stored =
            UnboundedSplit.unstarted(moved.size(), split.watermark(), new byte[0]);
        MarkT mark = split.mark();
        moved.add((mark == null ? stored : stored.at(mark, splits.adapter().markCoder())).encode());
      }
      return moved;
    } catch (IOException e) {
      throw new UncheckedIOException("The source's stored splits cannot be read", e);
    }
  }
}

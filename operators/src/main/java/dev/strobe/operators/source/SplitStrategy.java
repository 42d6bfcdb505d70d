package dev.strobe.operators.source;

import dev.strobe.connector.source.AvailableInput;
import dev.strobe.connector.source.ReaderContext;
import dev.strobe.connector.source.RecordParser;
import dev.strobe.connector.source.SourceAdapter;
import dev.strobe.connector.source.SourceAdapterProvider;
import dev.strobe.connector.source.SourceContext;
import dev.strobe.operators.beam.BeamInternals;
import dev.strobe.operators.beam.BeamInternals.JavaClass;
import dev.strobe.operators.layout.Fingerprint;
import dev.strobe.operators.shared.Connectors;
import java.io.IOException;
import java.io.Serializable;
import java.util.List;
import java.util.Optional;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.io.UnboundedSource;
import org.jspecify.annotations.Nullable;

/** How one unbounded source is split, stored in a checkpoint and opened again. */
public interface SplitStrategy extends Serializable {
  /**
   * A split's reader, which has not been started.
   *
   * @param markCoder null if the source keeps no position
   * @param available what is left to read, if the job ends with the input that was available
   */
  record Opened(
      UnboundedSource.UnboundedReader<?> reader,
      @Nullable Coder<?> markCoder,
      @Nullable AvailableInput available) {}

  /** Chooses the strategy for a source, which must not have been used yet. */
  static SplitStrategy of(String transform, UnboundedSource<?, ?> source) {
    SplitCodec codec = new SplitCodec(transform, source);
    Optional<SourceAdapter<?>> adapter =
        Connectors.all(SourceAdapterProvider.class)
            .flatMap(provider -> provider.adapterFor(source).stream())
            .findFirst();
    if (adapter.isPresent()) {
      return new AdaptedSplits<>(source, codec, adapter.get());
    }
    return JavaClass.SEQUENCE_SOURCE.isClassOf(source)
        ? new StoredSplits.SplitAnew(source, codec)
        : new StoredSplits(source, codec);
  }

  /** The source as the pipeline has it. */
  UnboundedSource<?, ?> source();

  /** The settings that must not change. Empty if the source is split anew at each start. */
  default Optional<Fingerprint> fingerprint() {
    return Optional.empty();
  }

  /** Whether reading can stop at the input that the source held when the job started. */
  default boolean knowsItsEnd() {
    return false;
  }

  /**
   * As {@link SourceAdapter#makePassive}. Without an adapter, a source counts as a queue, which
   * hides what it hands out, if it may deliver twice or is one of Beam's IOs.
   */
  default boolean makePassive() {
    String type = source().getClass().getName();
    return JavaClass.SEQUENCE_SOURCE.isClassOf(source())
        || !(source().requiresDeduping()
            || BeamInternals.IO_PACKAGES.stream().anyMatch(type::startsWith));
  }

  /** Throws if the source cannot run here. */
  default void validate() {}

  /** The saved splits are empty at the first start. Later, at least one of them has not ended. */
  List<UnboundedSplit> split(List<UnboundedSplit> saved, int parallelism, SourceContext context)
      throws Exception;

  /** Throws if the current code cannot resume the split. It opens no connection. */
  void checkReadable(UnboundedSplit split) throws IOException;

  Opened open(UnboundedSplit split, ReaderContext context) throws IOException;

  /** Whether a reader that keeps up with its input says that its backlog is unknown. */
  default boolean hidesAnEmptyBacklog() {
    return false;
  }

  /** Makes a parser of raw records, if the source's readers may reject any. */
  default Optional<RecordParser> newParser() {
    return Optional.empty();
  }

  /** Says where a record is in the input, if the source can tell. */
  default @Nullable String positionOf(Object record) {
    return null;
  }
}

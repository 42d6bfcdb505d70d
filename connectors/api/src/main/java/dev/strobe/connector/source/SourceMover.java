package dev.strobe.connector.source;

import java.util.List;
import org.apache.beam.sdk.io.UnboundedSource.CheckpointMark;

/**
 * Moves the stored splits of an unbounded source, for {@code strobe move-source}.
 *
 * @param <MarkT> the marks of the source's {@link SourceAdapter}
 */
public interface SourceMover<MarkT extends CheckpointMark> {
  /**
   * Returns the splits at their new positions, in the same order. No job is running. It may connect
   * and block, but must change nothing, since the user may only be checking.
   *
   * @throws IllegalArgumentException if the input has no such position
   */
  List<SourceSplit<MarkT>> move(List<SourceSplit<MarkT>> saved, SourceMove move);
}

package dev.strobe.connector.source.splittable;

import java.util.List;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.io.UnboundedSource.CheckpointMark;

/**
 * The two readers of one read, for an IO that expands either to an unbounded source or to a
 * splittable DoFn. It lets a job take over positions that another runner has saved for the other
 * reader. The state of the DoFn's watermark estimator must be an {@code Instant}.
 */
public interface ReaderPair {
  /** How far one part of the input, such as a partition, has been read. */
  record Position(Object element, Object restriction, long watermark) {}

  /** The full name of the transform that reads the source. */
  String sourceName();

  /** The full name of the transform that runs the splittable DoFn. */
  String splittableName();

  /** The full names of the DoFn's companions whose state means nothing to the source. */
  List<String> companionNames();

  Coder<?> elementCoder();

  Coder<?> restrictionCoder();

  /** The coder of the source's own marks. */
  Coder<? extends CheckpointMark> markCoder();

  /** Returns the positions in one of the source's own marks, or none if it has not started. */
  List<Position> positionsIn(CheckpointMark mark);

  /** Returns a mark of the source's own for one position. */
  CheckpointMark markAt(Position position);
}

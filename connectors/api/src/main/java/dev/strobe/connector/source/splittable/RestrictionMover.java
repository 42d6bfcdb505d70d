package dev.strobe.connector.source.splittable;

import dev.strobe.connector.source.SourceMove;
import java.util.List;

/**
 * Moves the stored restrictions of a splittable DoFn, for {@code strobe move-source}. The state of
 * the DoFn's watermark estimator must be an {@code Instant}.
 */
public interface RestrictionMover {
  /** How far one element has been read. The note is that of {@link RunSupervisor.Run#note}. */
  record Position(Object element, Object restriction, String note, long watermark) {}

  /**
   * Returns the new positions, in the same order. No job is running. It may connect and block, but
   * must change nothing, since the user may only be checking.
   *
   * @throws IllegalArgumentException if the input has no such position
   */
  List<Position> move(List<Position> saved, SourceMove move);
}

package dev.strobe.runner.rehearse;

import dev.strobe.operators.layout.Encoding;
import java.util.List;

/**
 * What a job's reads have emitted, in slices of processing time.
 *
 * @param startMillis the processing time of the first slice
 */
public record Recording(long startMillis, int slices, long records, List<Track> tracks) {
  /** Each slice costs a playback two commits, and a timer fires up to this much too late. */
  static final int SLICE_MILLIS = 250;

  /** In the place of a task, marks an element. */
  static final int ELEMENT = -1;

  /**
   * One output of one read.
   *
   * <pre>
   * for each event: int slice, and then either int task and long watermark,
   *   or int ELEMENT, int length and that many bytes
   * </pre>
   */
  public record Track(String step, int port, Encoding encoding, int tasks, String file) {}

  /** Recording ends at whichever of these comes first. */
  public record Limit(long millis, long records) {}
}

package dev.strobe.operators.inspect;

import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A sampled element, encoded.
 *
 * @param value null if it could not be copied safely
 * @param notes say what was left out, and why
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared, and a value must not be printed.
public record ElementCopy(
    byte @Nullable [] value, long timestamp, List<byte[]> windows, Pane pane, List<String> notes)
    implements Serializable {
  /** The firing that the element stems from. */
  public record Pane(String timing, long index, boolean first, boolean last)
      implements Serializable {}
}

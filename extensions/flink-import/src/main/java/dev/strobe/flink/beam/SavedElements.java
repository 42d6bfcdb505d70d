package dev.strobe.flink.beam;

import dev.strobe.operators.element.ByteSource;
import dev.strobe.operators.element.Element;
import dev.strobe.operators.element.Metadata;
import java.io.IOException;
import java.util.List;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.coders.ListCoder;
import org.apache.beam.sdk.transforms.windowing.BoundedWindow;
import org.apache.beam.sdk.transforms.windowing.PaneInfo;
import org.apache.beam.sdk.transforms.windowing.WindowFn;
import org.apache.beam.sdk.values.CausedByDrain;
import org.joda.time.Instant;

/**
 * Reads values with their timestamps, windows and panes. Flink's runner never turns on the metadata
 * of newer Beams, so all of its versions write the same. Threads may share it.
 */
public final class SavedElements<T> {
  private final SavedValues<T> values;
  private final WindowFn<?, ?> windowFn;
  private final Coder<? extends List<? extends BoundedWindow>> windowsCoder;

  public SavedElements(SavedValues<T> values, WindowFn<?, ?> windowFn) {
    this.values = values;
    this.windowFn = windowFn;
    this.windowsCoder = ListCoder.of(windowFn.windowCoder());
  }

  /** Decodes bytes that hold exactly one element. */
  public Element<T> decode(byte[] saved) {
    ByteSource in = new ByteSource(saved);
    Element<T> element = decodeNext(in);
    if (in.hasMore()) {
      throw values.unreadable(new IOException("bytes are left over"));
    }
    return element;
  }

  public Element<T> decodeNext(ByteSource in) {
    Instant timestamp;
    List<? extends BoundedWindow> windows;
    PaneInfo pane;
    try {
      timestamp = Instant.ofEpochMilli(in.readSortableLong());
      windows = windowsCoder.decode(in);
      pane = PaneInfo.PaneInfoCoder.INSTANCE.decode(in);
      for (BoundedWindow window : windows) {
        if (!PossibleWindows.includes(windowFn, window)) {
          throw new IOException("this job cannot have made its window, " + window);
        }
      }
    } catch (IOException | RuntimeException | OutOfMemoryError e) {
      throw values.unreadable(e);
    }
    Metadata metadata =
        pane.equals(PaneInfo.NO_FIRING) ? Metadata.NONE : Metadata.of(pane, CausedByDrain.NORMAL);
    return new Element<>(values.decodeNext(in), timestamp, windows, metadata);
  }
}

package dev.strobe.validation.support;

import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.transforms.windowing.IntervalWindow;
import org.apache.beam.sdk.transforms.windowing.PaneInfo;
import org.apache.beam.sdk.transforms.windowing.PaneInfo.Timing;
import org.apache.beam.sdk.values.PCollection;
import org.joda.time.Instant;

/** An element with the start of its window, and the firing that produced it. */
public record Pane<T>(T value, Instant windowStart, Timing timing, long index) {
  /** The first firing of a window, made when the watermark passed its end. */
  public static <T> Pane<T> onTime(T value, Instant windowStart) {
    return new Pane<>(value, windowStart, Timing.ON_TIME, 0);
  }

  /** Records each element of a collection in interval windows. */
  public static <T> void collect(PCollection<T> elements, Recording<Pane<T>> recording) {
    elements.apply(ParDo.of(new RecordPaneFn<>(recording)));
  }

  static final class RecordPaneFn<T> extends DoFn<T, Void> {
    private final Recording<Pane<T>> recording;

    RecordPaneFn(Recording<Pane<T>> recording) {
      this.recording = recording;
    }

    @ProcessElement
    public void process(@Element T value, IntervalWindow window, PaneInfo pane) {
      recording.add(new Pane<>(value, window.start(), pane.getTiming(), pane.getIndex()));
    }
  }
}

package dev.strobe.validation.differential;

import dev.strobe.validation.support.Recording;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.transforms.windowing.BoundedWindow;
import org.apache.beam.sdk.transforms.windowing.GlobalWindow;
import org.apache.beam.sdk.transforms.windowing.PaneInfo;
import org.apache.beam.sdk.values.PCollection;
import org.joda.time.Instant;

/** An element as a DoFn finds it. */
record Seen<T>(T value, Instant timestamp, BoundedWindow window, PaneInfo pane) {
  static <T> Recording<Seen<T>> in(PCollection<T> elements) {
    Recording<Seen<T>> recording = new Recording<>();
    elements.apply(ParDo.of(new RecordFn<>(recording)));
    return recording;
  }

  static String nameOf(BoundedWindow window) {
    return window instanceof GlobalWindow ? "the global window" : window.toString();
  }

  @Override
  public String toString() {
    return "%s at %s in %s, %s".formatted(value, timestamp, nameOf(window), pane);
  }

  static final class RecordFn<T> extends DoFn<T, Void> {
    private final Recording<Seen<T>> recording;

    RecordFn(Recording<Seen<T>> recording) {
      this.recording = recording;
    }

    @ProcessElement
    public void process(ProcessContext context, BoundedWindow window) {
      recording.add(new Seen<>(context.element(), context.timestamp(), window, context.pane()));
    }
  }
}

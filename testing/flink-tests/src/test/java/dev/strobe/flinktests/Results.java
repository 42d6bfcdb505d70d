package dev.strobe.flinktests;

import java.util.stream.StreamSupport;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.transforms.windowing.BoundedWindow;
import org.apache.beam.sdk.transforms.windowing.IntervalWindow;
import org.apache.beam.sdk.transforms.windowing.PaneInfo;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.PCollection;
import org.joda.time.Instant;

/** Records elements as lines: {@code name|value|window|timestamp|pane}. */
public final class Results {
  private Results() {}

  public static <T> void record(String name, PCollection<T> results) {
    results.apply("Record " + name, ParDo.of(new RecordFn<>(name)));
  }

  /** An iterable is sorted, as a grouping promises no order. */
  public static String text(Object value) {
    if (value instanceof KV<?, ?> pair) {
      return text(pair.getKey()) + "=" + text(pair.getValue());
    }
    if (value instanceof Iterable<?> values) {
      return StreamSupport.stream(values.spliterator(), false)
          .map(Results::text)
          .sorted()
          .toList()
          .toString();
    }
    return String.valueOf(value);
  }

  private static String windowText(BoundedWindow window) {
    return window instanceof IntervalWindow interval
        ? interval.start().getMillis() + ".." + interval.end().getMillis()
        : ".." + window.maxTimestamp().getMillis();
  }

  private static String paneText(PaneInfo pane) {
    return "%s %d %d%s%s"
        .formatted(
            pane.getTiming(),
            pane.getIndex(),
            pane.getNonSpeculativeIndex(),
            pane.isFirst() ? " first" : "",
            pane.isLast() ? " last" : "");
  }

  private static final class RecordFn<T> extends DoFn<T, Void> {
    private static final long serialVersionUID = 1;
    private final String name;

    RecordFn(String name) {
      this.name = name;
    }

    @ProcessElement
    public void process(
        @Element T value,
        @Timestamp Instant timestamp,
        BoundedWindow window,
        PaneInfo pane,
        PipelineOptions options) {
      String time = Long.toString(timestamp.getMillis());
      RunFolder.of(options)
          .record(String.join("|", name, text(value), windowText(window), time, paneText(pane)));
    }
  }
}

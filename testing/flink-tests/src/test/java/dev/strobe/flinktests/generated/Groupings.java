package dev.strobe.flinktests.generated;

import java.util.List;
import org.apache.beam.sdk.transforms.Combine;
import org.apache.beam.sdk.transforms.Distinct;
import org.apache.beam.sdk.transforms.GroupByKey;
import org.apache.beam.sdk.transforms.MapElements;
import org.apache.beam.sdk.transforms.SimpleFunction;
import org.apache.beam.sdk.transforms.Sum;
import org.apache.beam.sdk.transforms.Values;
import org.apache.beam.sdk.transforms.WithKeys;
import org.apache.beam.sdk.transforms.join.CoGbkResult;
import org.apache.beam.sdk.transforms.join.CoGroupByKey;
import org.apache.beam.sdk.transforms.join.KeyedPCollectionTuple;
import org.apache.beam.sdk.transforms.windowing.FixedWindows;
import org.apache.beam.sdk.transforms.windowing.IntervalWindow;
import org.apache.beam.sdk.transforms.windowing.Sessions;
import org.apache.beam.sdk.transforms.windowing.SlidingWindows;
import org.apache.beam.sdk.transforms.windowing.TimestampCombiner;
import org.apache.beam.sdk.transforms.windowing.Window;
import org.apache.beam.sdk.transforms.windowing.WindowFn;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.PCollection;

/** Groupings that fire once for each window, so that all of their output is determined. */
final class Groupings {
  private Groupings() {}

  static void group(Graph graph) {
    group(graph, window(graph, intervals(graph)));
  }

  static void sessions(Graph graph) {
    group(graph, window(graph, sessionWindows(graph)));
  }

  private static void group(Graph graph, Window<KV<String, Long>> window) {
    graph.continueWith(
        Comparison.EXACT,
        graph
            .input()
            .apply(graph.name(), window)
            .apply(graph.name(), GroupByKey.create())
            .apply(graph.name(), MapElements.via(new Digest.OfValues())));
  }

  static void sum(Graph graph) {
    graph.continueWith(Comparison.EXACT, windowed(graph).apply(graph.name(), Sum.longsPerKey()));
  }

  static void combine(Graph graph) {
    graph.continueWith(
        Comparison.EXACT, windowed(graph).apply(graph.name(), Combine.perKey(new Digest.Fn())));
  }

  static void combineGlobally(Graph graph) {
    graph.continueWith(
        Comparison.EXACT,
        graph
            .input()
            .apply(graph.name(), window(graph, intervals(graph)))
            .apply(graph.name(), Values.create())
            .apply(graph.name(), Combine.globally(new Digest.Fn()).withoutDefaults())
            .apply(graph.name(), WithKeys.of("all")));
  }

  static void coGroup(Graph graph) {
    Window<KV<String, Long>> window = window(graph, anyWindows(graph));
    graph.continueWith(
        Comparison.EXACT,
        KeyedPCollectionTuple.of("left", graph.input().apply(graph.name(), window))
            .and("right", graph.input().apply(graph.name(), window))
            .apply(graph.name(), CoGroupByKey.create())
            .apply(graph.name(), MapElements.via(new Join())));
  }

  static void distinct(Graph graph) {
    graph.continueWith(
        Comparison.EXACT,
        graph
            .input()
            .apply(graph.name(), MapElements.via(new FewValues()))
            .apply(graph.name(), window(graph, intervals(graph)))
            .apply(graph.name(), Distinct.create()));
  }

  private static PCollection<KV<String, Long>> windowed(Graph graph) {
    return graph.input().apply(graph.name(), window(graph, anyWindows(graph)));
  }

  static Window<KV<String, Long>> window(Graph graph, WindowFn<Object, IntervalWindow> windows) {
    return Window.<KV<String, Long>>into(windows)
        .withTimestampCombiner(graph.oneOf(List.of(TimestampCombiner.values())));
  }

  private static WindowFn<Object, IntervalWindow> anyWindows(Graph graph) {
    return graph.random.nextInt(3) == 0 ? sessionWindows(graph) : intervals(graph);
  }

  static WindowFn<Object, IntervalWindow> intervals(Graph graph) {
    return graph.random.nextBoolean()
        ? FixedWindows.of(graph.millis(170, 400, 1000))
        : SlidingWindows.of(graph.millis(400, 600, 750)).every(graph.millis(200, 300));
  }

  static Sessions sessionWindows(Graph graph) {
    return Sessions.withGapDuration(graph.millis(60, 120, 450));
  }

  private static final class Join
      extends SimpleFunction<KV<String, CoGbkResult>, KV<String, Long>> {
    @Override
    public KV<String, Long> apply(KV<String, CoGbkResult> group) {
      long left = Digest.of(group.getValue().<Long>getAll("left"));
      long right = Digest.of(group.getValue().<Long>getAll("right"));
      return KV.of(group.getKey(), Digest.inOrder(left, right));
    }
  }

  private static final class FewValues extends SimpleFunction<KV<String, Long>, KV<String, Long>> {
    @Override
    public KV<String, Long> apply(KV<String, Long> element) {
      return KV.of(element.getKey(), element.getValue() % 3);
    }
  }
}

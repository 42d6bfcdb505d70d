package dev.strobe.flinktests.generated;

import dev.strobe.flinktests.Results;
import java.util.Map;
import org.apache.beam.sdk.transforms.Create;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.transforms.Sum;
import org.apache.beam.sdk.transforms.Values;
import org.apache.beam.sdk.transforms.View;
import org.apache.beam.sdk.transforms.windowing.FixedWindows;
import org.apache.beam.sdk.transforms.windowing.Window;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.PCollectionView;
import org.joda.time.Duration;

/** DoFns with side inputs that have one pane for each window. */
final class SideInputs {
  private SideInputs() {}

  /** Both inputs are from one stream, so no window of the side input is empty. */
  static void windowed(Graph graph) {
    PCollection<KV<String, Long>> input = graph.input();
    // The side input's windows are the longer, so that it is read again after the move.
    PCollection<KV<String, Long>> side =
        input
            .apply(graph.name(), Window.into(FixedWindows.of(graph.millis(300, 900))))
            .apply(graph.name(), Sum.longsPerKey());
    read(
        graph, input.apply(graph.name(), Window.into(FixedWindows.of(Duration.millis(300)))), side);
  }

  static void bounded(Graph graph) {
    Create.Values<KV<String, Long>> rates = Create.of(KV.of("k0", 7L), KV.of("k1", 11L));
    read(graph, graph.input(), graph.pipeline.apply(graph.name(), rates.withCoder(Graph.CODER)));
  }

  private static void read(
      Graph graph, PCollection<KV<String, Long>> input, PCollection<KV<String, Long>> side) {
    PCollectionView<?> view =
        switch (graph.random.nextInt(5)) {
          case 0 -> side.apply(graph.name(), View.asMap());
          case 1 -> side.apply(graph.name(), View.asMultimap());
          case 2 -> side.apply(graph.name(), View.asList());
          case 3 -> side.apply(graph.name(), View.asIterable());
          default ->
              side.apply(graph.name(), Values.create())
                  .apply(graph.name(), Sum.longsGlobally().asSingletonView());
        };
    graph.continueWith(
        Comparison.TIMED,
        input.apply(graph.name(), ParDo.of(new ReadFn(view)).withSideInputs(view)));
  }

  static final class ReadFn extends DoFn<KV<String, Long>, KV<String, Long>> {
    private final PCollectionView<?> view;

    ReadFn(PCollectionView<?> view) {
      this.view = view;
    }

    @ProcessElement
    public void process(ProcessContext context) {
      Object side = context.sideInput(view);
      if (side instanceof Map<?, ?> map) {
        side = map.entrySet().stream().map(e -> KV.of(e.getKey(), e.getValue())).toList();
      }
      KV<String, Long> element = context.element();
      long digest = Digest.inOrder(element.getValue(), Results.text(side).hashCode());
      context.output(KV.of(element.getKey(), digest));
    }
  }
}

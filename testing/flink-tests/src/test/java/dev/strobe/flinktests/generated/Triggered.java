package dev.strobe.flinktests.generated;

import static org.apache.beam.sdk.transforms.windowing.AfterPane.elementCountAtLeast;

import dev.strobe.flinktests.Results;
import dev.strobe.flinktests.Script;
import java.util.List;
import java.util.Random;
import org.apache.beam.sdk.transforms.GroupByKey;
import org.apache.beam.sdk.transforms.Sum;
import org.apache.beam.sdk.transforms.windowing.AfterAll;
import org.apache.beam.sdk.transforms.windowing.AfterEach;
import org.apache.beam.sdk.transforms.windowing.AfterFirst;
import org.apache.beam.sdk.transforms.windowing.AfterProcessingTime;
import org.apache.beam.sdk.transforms.windowing.AfterWatermark;
import org.apache.beam.sdk.transforms.windowing.DefaultTrigger;
import org.apache.beam.sdk.transforms.windowing.GlobalWindows;
import org.apache.beam.sdk.transforms.windowing.Repeatedly;
import org.apache.beam.sdk.transforms.windowing.Trigger;
import org.apache.beam.sdk.transforms.windowing.Window;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.PCollection;
import org.joda.time.Duration;

/** Groupings with several panes for a window. Where their panes are cut is not determined. */
final class Triggered {
  /** In the name of a result whose trigger waits for the watermark. */
  static final String ON_TIME = "on-time";

  private static final Duration LATENESS = Duration.millis(700);

  private Triggered() {}

  static void inIntervals(Graph graph) {
    boolean onTime = graph.random.nextBoolean();
    Window<KV<String, Long>> window =
        Groupings.window(graph, Groupings.intervals(graph))
            .triggering(onTime ? aroundWatermark(graph) : repeated(graph))
            .withAllowedLateness(graph.millis(0, 300));
    group(graph, graph.input(), window, onTime);
  }

  static void inGlobalWindow(Graph graph) {
    Window<KV<String, Long>> window =
        Window.<KV<String, Long>>into(new GlobalWindows()).triggering(repeated(graph));
    group(graph, graph.input(), window, false);
  }

  static void inSessions(Graph graph) {
    Window<KV<String, Long>> window =
        Groupings.window(graph, Groupings.sessionWindows(graph))
            .triggering(aroundWatermark(graph))
            .withAllowedLateness(Duration.ZERO);
    boolean accumulating = graph.random.nextBoolean();
    graph.record(
        accumulating ? Comparison.ACCUMULATING_SESSIONS : Comparison.DISCARDING_SESSIONS,
        panes(graph, graph.input(), window, accumulating));
  }

  static void withLateData(Graph graph) {
    Window<KV<String, Long>> window =
        Groupings.window(graph, Groupings.intervals(graph))
            .triggering(graph.random.nextInt(4) > 0 ? aroundWatermark(graph) : DefaultTrigger.of())
            .withAllowedLateness(LATENESS);
    group(graph, lateScript(graph.random).read(graph.pipeline, graph.name()), window, true);
  }

  /** On each side of the stop, elements are on time, late and too late. */
  private static Script lateScript(Random random) {
    Script script = new Script(1);
    for (int i = 0; i < 160; i++) {
      if (i == 80) {
        script.watermark(2050);
      } else if (i == 120) {
        script.stop();
      }
      script.add("k" + random.nextInt(3), i, random.nextInt(3000));
    }
    return script;
  }

  private static void group(
      Graph graph,
      PCollection<KV<String, Long>> input,
      Window<KV<String, Long>> window,
      boolean onTime) {
    boolean accumulating = graph.random.nextBoolean();
    Comparison comparison = accumulating ? Comparison.ACCUMULATING : Comparison.DISCARDING;
    Results.record(
        comparison + " " + graph.name() + (onTime ? " " + ON_TIME : ""),
        panes(graph, input, window, accumulating));
  }

  private static PCollection<?> panes(
      Graph graph,
      PCollection<KV<String, Long>> input,
      Window<KV<String, Long>> window,
      boolean accumulating) {
    PCollection<KV<String, Long>> windowed =
        input.apply(
            graph.name(),
            accumulating ? window.accumulatingFiredPanes() : window.discardingFiredPanes());
    if (graph.random.nextBoolean()) {
      return windowed.apply(graph.name(), GroupByKey.create());
    }
    return windowed.apply(graph.name(), Sum.longsPerKey());
  }

  private static Trigger aroundWatermark(Graph graph) {
    return AfterWatermark.pastEndOfWindow()
        .withEarlyFirings(graph.oneOf(List.of(elementCountAtLeast(3), delay(graph))))
        .withLateFirings(elementCountAtLeast(1 + graph.random.nextInt(3)));
  }

  private static Trigger repeated(Graph graph) {
    return graph.oneOf(
        List.of(
            Repeatedly.forever(elementCountAtLeast(4)),
            Repeatedly.forever(AfterFirst.of(elementCountAtLeast(5), delay(graph))),
            Repeatedly.forever(AfterAll.of(elementCountAtLeast(2), elementCountAtLeast(4))),
            AfterEach.inOrder(elementCountAtLeast(2), Repeatedly.forever(elementCountAtLeast(3)))));
  }

  private static Trigger.OnceTrigger delay(Graph graph) {
    return AfterProcessingTime.pastFirstElementInPane().plusDelayOf(graph.millis(20, 600));
  }
}

package dev.strobe.flinktests.generated;

import dev.strobe.flinktests.Results;
import dev.strobe.flinktests.ScenarioOptions;
import dev.strobe.flinktests.Script;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.coders.KvCoder;
import org.apache.beam.sdk.coders.StringUtf8Coder;
import org.apache.beam.sdk.coders.VarLongCoder;
import org.apache.beam.sdk.transforms.windowing.GlobalWindows;
import org.apache.beam.sdk.transforms.windowing.Window;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.PCollection;
import org.joda.time.Duration;

/**
 * A pipeline while it is generated. It has streams in the global window whose elements and
 * timestamps the model determines, so any operation may read any of them.
 */
final class Graph {
  static final Coder<KV<String, Long>> CODER = KvCoder.of(StringUtf8Coder.of(), VarLongCoder.of());

  final Pipeline pipeline;
  final ScenarioOptions options;
  final Random random;
  private final List<PCollection<KV<String, Long>>> streams = new ArrayList<>();
  private String operation = "";
  private int operations;
  private int transforms;

  Graph(Pipeline pipeline, ScenarioOptions options) {
    this.pipeline = pipeline;
    this.options = options;
    this.random = GeneratedPipeline.random(options.getSeed());
    int splits = 1 + random.nextInt(3);
    int keys = 3 + random.nextInt(6);
    streams.add(Script.random(random.nextLong(), splits, keys, 300).read(pipeline, "Read"));
  }

  void add(Operation next) {
    operation = next + "-" + ++operations;
    transforms = 0;
    next.addTo(this);
  }

  /** A new name for a transform of the current operation. */
  String name() {
    return operation + "." + ++transforms;
  }

  /** Often the newest stream, so that chains grow. */
  PCollection<KV<String, Long>> input() {
    return random.nextInt(3) == 0 ? streams.get(streams.size() - 1) : oneOf(streams);
  }

  <T> T oneOf(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  Duration millis(int... choices) {
    return Duration.millis(choices[random.nextInt(choices.length)]);
  }

  void record(Comparison comparison, PCollection<?> results) {
    Results.record(comparison + " " + name(), results);
  }

  /** Records a result that the model determines, and offers it to later operations. */
  void continueWith(Comparison comparison, PCollection<KV<String, Long>> results) {
    record(comparison, results.setCoder(CODER));
    streams.add(results.apply(name(), Window.into(new GlobalWindows())));
  }
}

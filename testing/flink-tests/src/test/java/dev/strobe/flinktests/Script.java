package dev.strobe.flinktests;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.io.Read;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.PCollection;

/**
 * The elements and watermarks of an unbounded source, and the point at which Flink stops. Times are
 * in milliseconds. Each key is in one split, and after the last step the source ends.
 */
public final class Script {
  /** The name of a source whose reader has no watermark until it has started. */
  public static final String MUTE = "Mute";

  private final List<ScriptedSource.Step> steps = new ArrayList<>();
  private final int splits;
  private long watermark;
  private long settledWatermark;
  private int stop = -1;

  public Script(int splits) {
    this.splits = splits;
  }

  /** Elements about 10 ms apart, out of order but never late, with the stop at a random point. */
  public static Script random(long seed, int splits, int keys, int elements) {
    Random random = new Random(seed);
    Script script = new Script(splits);
    int stop = elements / 4 + random.nextInt(elements / 2);
    for (int i = 0; i < elements; i++) {
      if (i == stop) {
        script.stop();
      }
      script.watermark(i * 10L).add("k" + random.nextInt(keys), i, i * 10L + random.nextInt(100));
    }
    return script;
  }

  /** Before an element that is behind the watermark, the script {@link #settle}s. */
  public Script add(String key, long value, long timestamp) {
    if (timestamp < watermark && settledWatermark < watermark) {
      settle();
    }
    return addAtOnce(key, value, timestamp);
  }

  /** Adds an element without letting the watermark pass through the job first. */
  public Script addAtOnce(String key, long value, long timestamp) {
    int split = Math.floorMod(key.hashCode(), splits);
    steps.add(new ScriptedSource.Step(watermark, split, key, value, timestamp));
    return this;
  }

  public Script watermark(long time) {
    watermark = Math.max(watermark, time);
    return this;
  }

  /** All splits meet here and wait a moment, so that the watermark passes through the job. */
  public Script settle() {
    steps.add(ScriptedSource.Step.settle(watermark));
    settledWatermark = watermark;
    return this;
  }

  /** Marks the stop point. Without one, it is after the last step. */
  public Script stop() {
    steps.add(ScriptedSource.Step.nothing(watermark));
    stop = steps.size() - 1;
    // The resumed job knows no watermark until the source has repeated it.
    settledWatermark = 0;
    return this;
  }

  public PCollection<KV<String, Long>> read(Pipeline pipeline, String name) {
    if (stop < 0) {
      stop();
    }
    RunFolder run = RunFolder.of(pipeline.getOptions());
    for (int split = 0; split < splits; split++) {
      run.expectAtStop(name + split);
    }
    return pipeline.apply(name, Read.from(new ScriptedSource(name, steps, stop, splits)));
  }
}

package dev.strobe.benchmarks.size;

import dev.strobe.benchmarks.job.Digest;
import dev.strobe.benchmarks.job.RecordResults;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.transforms.Filter;
import org.apache.beam.sdk.transforms.Sum;
import org.apache.beam.sdk.transforms.windowing.FixedWindows;
import org.apache.beam.sdk.transforms.windowing.Window;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.PCollection;
import org.joda.time.Duration;

/** Sums by key and second. Memory stays level only if the engine lets go of closed windows. */
record StreamingSum() implements ScalingWorkload {
  private static final long KEYS = 10_000;
  private static final long WINDOW_MILLIS = 1000;

  @Override
  public boolean streaming() {
    return true;
  }

  @Override
  public void addTo(Pipeline pipeline, long events) {
    addTo(pipeline, events, 0);
  }

  /** Passes the pairs through steps that do nothing, and then sums them. */
  void addTo(Pipeline pipeline, long events, int maps) {
    PCollection<KV<Long, Long>> pairs =
        Numbers.readPairs(pipeline, events, number -> KV.of(number % KEYS, number));
    for (int i = 0; i < maps; i++) {
      pairs = pairs.apply("Pass " + i, Filter.by(pair -> true));
    }
    RecordResults.ofPairs(
        pairs
            .apply(Window.into(FixedWindows.of(Duration.millis(WINDOW_MILLIS))))
            .apply(Sum.longsPerKey()));
  }

  @Override
  public Digest expected(long events) {
    long perWindow = WINDOW_MILLIS * Numbers.PER_MILLISECOND;
    Digest digest = Digest.EMPTY;
    for (long from = 0; from < events; from += perWindow) {
      digest =
          digest.plus(ScalingWorkload.sumsByKey(from, Math.min(events, from + perWindow), KEYS));
    }
    return digest;
  }
}

package dev.strobe.console;

import java.util.concurrent.locks.LockSupport;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.io.GenerateSequence;
import org.apache.beam.sdk.transforms.Count;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.GroupByKey;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.transforms.join.CoGroupByKey;
import org.apache.beam.sdk.transforms.join.KeyedPCollectionTuple;
import org.apache.beam.sdk.transforms.windowing.DefaultTrigger;
import org.apache.beam.sdk.transforms.windowing.FixedWindows;
import org.apache.beam.sdk.transforms.windowing.Window;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.PCollection;
import org.joda.time.Duration;
import org.joda.time.Instant;

/** A job with a slow step, a hot key, and elements that are late or too late. */
final class BusyJob {
  static final String SLOW = Pipelines.HOSTILE_NAME;

  private BusyJob() {}

  static void addTo(Pipeline pipeline) {
    PCollection<KV<String, Long>> pairs =
        pipeline
            .apply("Numbers", GenerateSequence.from(0).withRate(1000, Duration.standardSeconds(1)))
            .apply(SLOW, ParDo.of(new SlowFn()))
            .apply("Key", ParDo.of(new KeyFn()))
            .apply(
                "Window",
                Window.<KV<String, Long>>into(FixedWindows.of(Duration.millis(200)))
                    .triggering(DefaultTrigger.of())
                    .withAllowedLateness(Duration.standardMinutes(5))
                    .discardingFiredPanes());
    pairs.apply("Count", Count.perKey());
    pairs.apply("Group", GroupByKey.create());
    KeyedPCollectionTuple.of("left", pairs)
        .and("right", pairs)
        .apply("Join", CoGroupByKey.create());
  }

  static final class SlowFn extends DoFn<Long, Long> {
    @ProcessElement
    public void process(@Element Long number, OutputReceiver<Long> out) {
      callAService();
      out.output(number);
    }

    private static void callAService() {
      LockSupport.parkNanos(1_000_000);
    }
  }

  static final class KeyFn extends DoFn<Long, KV<String, Long>> {
    @ProcessElement
    public void process(
        @Element Long number, @Timestamp Instant time, OutputReceiver<KV<String, Long>> out) {
      int minutesLate = number % 100 == 1 ? 1 : number % 100 == 2 ? 10 : 0;
      out.outputWithTimestamp(
          KV.of(number % 4 != 1 ? Pipelines.HOSTILE_KEY : "key " + number, number),
          time.minus(Duration.standardMinutes(minutesLate)));
    }

    @Override
    @SuppressWarnings("deprecation") // The only way to make an element late.
    public Duration getAllowedTimestampSkew() {
      return Duration.standardHours(1);
    }
  }
}

package dev.strobe.benchmarks.flinkimport;

import dev.strobe.benchmarks.job.Digest;
import dev.strobe.benchmarks.size.Numbers;
import java.io.Serializable;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.state.BagState;
import org.apache.beam.sdk.state.MapState;
import org.apache.beam.sdk.state.StateSpec;
import org.apache.beam.sdk.state.StateSpecs;
import org.apache.beam.sdk.state.TimeDomain;
import org.apache.beam.sdk.state.Timer;
import org.apache.beam.sdk.state.TimerSpec;
import org.apache.beam.sdk.state.TimerSpecs;
import org.apache.beam.sdk.state.ValueState;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.GroupByKey;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.transforms.windowing.FixedWindows;
import org.apache.beam.sdk.transforms.windowing.Window;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.PCollection;
import org.joda.time.Duration;
import org.joda.time.Instant;

/**
 * The job whose state is handed over. Each number below {@code keys} fills one key with a value, a
 * map, a bag, a timer and an open window. The next {@link #PROBES} numbers read keys back, and move
 * the watermark past the timers and windows of the early keys. The last number ends the input.
 */
record Profiles(long keys, int valueBytes) implements Serializable {
  static final int PROBES = 2000;

  // Every engine runs in the JVM that reads these.
  static final AtomicLong filled = new AtomicLong();
  static final Results probed = new Results();
  static final Results fired = new Results();

  private static final int EARLY_KEY_STEP = 500;

  /** About what a key takes in a savepoint, apart from its values. */
  private static final int OVERHEAD_BYTES = 500;

  // A key's values are numbered: the value state's, the map's, the bag's, then the window's.
  private static final int FIRST_IN_BAG = 4;
  private static final int FIRST_IN_WINDOW = 7;
  private static final int VALUES = 9;

  /** The job whose savepoint has about this size. */
  static Profiles ofSize(long bytes, int valueBytes) {
    return new Profiles(bytes / (OVERHEAD_BYTES + (long) VALUES * valueBytes), valueBytes);
  }

  void addTo(Pipeline pipeline) {
    PCollection<Long> numbers = Numbers.read(pipeline, keys + PROBES + 100);
    numbers.apply("Key", ParDo.of(new ToKey(this))).apply("Remember", ParDo.of(new Remember(this)));
    numbers
        .apply("Visit", ParDo.of(new ToVisits(this)))
        .apply("Window", Window.into(FixedWindows.of(Duration.millis(earlyMillis()))))
        .apply("Group", GroupByKey.create())
        .apply("Report", ParDo.of(new ReportWindow()));
  }

  Digest expectedProbes() {
    Digest digest = Digest.EMPTY;
    for (long number = keys; number < keys + PROBES; number++) {
      digest = digest.plus(expected(keyOf(number), 0, FIRST_IN_WINDOW));
    }
    return digest;
  }

  /** What the timers and windows give: those of all keys, or only of the early ones. */
  Digest expectedFirings(boolean all) {
    Digest digest = Digest.EMPTY;
    for (long key = 0; key < keys; key += all ? 1 : EARLY_KEY_STEP) {
      digest = digest.plus(expected(key, 0, FIRST_IN_WINDOW));
      digest = digest.plus(expected(key, FIRST_IN_WINDOW, VALUES));
    }
    return digest;
  }

  private long keyOf(long number) {
    return number < keys ? number : Math.floorMod(Digest.scramble(number), keys);
  }

  /** A time that the watermark passes halfway through the probes. */
  private long earlyMillis() {
    return (keys + PROBES / 2) / Numbers.PER_MILLISECOND;
  }

  private Instant dueTimeOf(long key) {
    return Instant.ofEpochMilli((key % EARLY_KEY_STEP == 0 ? 1 : 2) * earlyMillis() - 1);
  }

  /** Random bytes, so that no engine gains by compressing them. */
  private byte[] valueOf(long key, int index) {
    byte[] value = new byte[valueBytes];
    new SplittableRandom(Digest.pair(key, index)).nextBytes(value);
    return value;
  }

  private Digest expected(long key, int from, int to) {
    long hashes = 0;
    for (int index = from; index < to; index++) {
      hashes += Arrays.hashCode(valueOf(key, index));
    }
    return Digest.of(Digest.pair(key, hashes));
  }

  private static long hashesOf(Iterable<byte[]> values) {
    long hashes = 0;
    for (byte[] value : values) {
      hashes += Arrays.hashCode(value);
    }
    return hashes;
  }

  /** The digest of the results so far. */
  static final class Results {
    private Digest digest = Digest.EMPTY;

    synchronized void add(long key, long hashes) {
      digest = digest.plus(Digest.of(Digest.pair(key, hashes)));
    }

    synchronized Digest get() {
      return digest;
    }
  }

  private static final class ToKey extends DoFn<Long, KV<Long, Long>> {
    private final Profiles job;

    ToKey(Profiles job) {
      this.job = job;
    }

    @ProcessElement
    public void process(@Element Long number, OutputReceiver<KV<Long, Long>> out) {
      if (number < job.keys + PROBES) {
        out.output(KV.of(job.keyOf(number), number));
      }
    }
  }

  @SuppressWarnings("UnusedVariable") // Beam reads the specifications by reflection.
  static final class Remember extends DoFn<KV<Long, Long>, Void> {
    @StateId("value")
    private final StateSpec<ValueState<byte[]>> valueSpec = StateSpecs.value();

    @StateId("map")
    private final StateSpec<MapState<Integer, byte[]>> mapSpec = StateSpecs.map();

    @StateId("bag")
    private final StateSpec<BagState<byte[]>> bagSpec = StateSpecs.bag();

    @TimerId("due")
    private final TimerSpec dueSpec = TimerSpecs.timer(TimeDomain.EVENT_TIME);

    private final Profiles job;

    Remember(Profiles job) {
      this.job = job;
    }

    @ProcessElement
    public void process(
        @Element KV<Long, Long> element,
        @StateId("value") ValueState<byte[]> value,
        @StateId("map") MapState<Integer, byte[]> map,
        @StateId("bag") BagState<byte[]> bag,
        @TimerId("due") Timer due) {
      long key = element.getKey();
      if (element.getValue() >= job.keys) {
        probed.add(key, read(value, map, bag));
        return;
      }
      value.write(job.valueOf(key, 0));
      for (int index = 1; index < FIRST_IN_BAG; index++) {
        map.put(index, job.valueOf(key, index));
      }
      for (int index = FIRST_IN_BAG; index < FIRST_IN_WINDOW; index++) {
        bag.add(job.valueOf(key, index));
      }
      due.set(job.dueTimeOf(key));
      filled.incrementAndGet();
    }

    @OnTimer("due")
    public void onDue(
        @Key Long key,
        @StateId("value") ValueState<byte[]> value,
        @StateId("map") MapState<Integer, byte[]> map,
        @StateId("bag") BagState<byte[]> bag) {
      fired.add(key, read(value, map, bag));
    }

    private static long read(
        ValueState<byte[]> value, MapState<Integer, byte[]> map, BagState<byte[]> bag) {
      return Arrays.hashCode(value.read()) + hashesOf(map.values().read()) + hashesOf(bag.read());
    }
  }

  private static final class ToVisits extends DoFn<Long, KV<Long, byte[]>> {
    private final Profiles job;

    ToVisits(Profiles job) {
      this.job = job;
    }

    @ProcessElement
    public void process(@Element Long key, OutputReceiver<KV<Long, byte[]>> out) {
      for (int index = FIRST_IN_WINDOW; index < VALUES && key < job.keys; index++) {
        out.outputWithTimestamp(KV.of(key, job.valueOf(key, index)), job.dueTimeOf(key));
      }
    }
  }

  private static final class ReportWindow extends DoFn<KV<Long, Iterable<byte[]>>, Void> {
    @ProcessElement
    public void process(@Element KV<Long, Iterable<byte[]>> group) {
      fired.add(group.getKey(), hashesOf(group.getValue()));
    }
  }
}

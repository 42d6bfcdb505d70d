package dev.strobe.operators.state;

import static dev.strobe.execution.operator.Timestamps.NEVER;
import static org.assertj.core.api.Assertions.assertThat;

import dev.strobe.operators.element.ByteSink;
import dev.strobe.operators.element.ByteSource;
import dev.strobe.operators.element.Codec;
import dev.strobe.operators.element.ElementType;
import dev.strobe.operators.element.KeyHasher;
import dev.strobe.operators.harness.FakeContext;
import dev.strobe.operators.harness.Seeds;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.beam.sdk.coders.VarIntCoder;
import org.apache.beam.sdk.coders.VoidCoder;
import org.apache.beam.sdk.transforms.windowing.BoundedWindow;
import org.apache.beam.sdk.transforms.windowing.FixedWindows;
import org.apache.beam.sdk.transforms.windowing.IntervalWindow;
import org.apache.beam.sdk.values.WindowingStrategy;
import org.joda.time.Duration;
import org.joda.time.Instant;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Compares the cache and its timer indexes with a map, through evictions, commits and crashes. */
class RowCacheTest {
  private static final int ROW_BYTES = 5_000;
  private static final Codec<Integer> KEYS = Codec.of(VarIntCoder.of());
  private static final KeyHasher HASHER = new KeyHasher(VarIntCoder.of());
  private static final RowIds IDS =
      new RowIds(
          VarIntCoder.of(),
          new ElementType<>(
                  VoidCoder.of(), WindowingStrategy.of(FixedWindows.of(Duration.millis(1))))
              .windowCoder());

  private record Name(int key, @Nullable BoundedWindow window) {}

  /** Holds nothing but a time of each kind, or nothing at all. */
  private static final class TimesRow extends StateRow {
    Map<TimeKind, Long> times = Map.of();

    TimesRow(Id id) {
      super(id);
    }

    @Override
    protected long timeOf(TimeKind due) {
      return times.getOrDefault(due, NEVER);
    }

    @Override
    protected boolean isEmpty() {
      return times.isEmpty();
    }

    @Override
    protected long heapBytes() {
      return ROW_BYTES;
    }

    @Override
    protected void write(ByteSink out) {
      times.values().forEach(out::writeLong);
    }

    @Override
    protected void read(ByteSource in) {
      times = timesOf(in::readLong);
    }
  }

  private FakeContext context;
  private RowCache<TimesRow> cache;
  private Map<Name, Map<TimeKind, Long>> model;
  private Map<Name, Map<TimeKind, Long>> committed;

  @ParameterizedTest
  @ValueSource(longs = {0, 100_000, 1_000_000_000})
  void keepsRowsAndTheirEarliestTimes(long memoryLimit) {
    Seeds.forEach(
        50,
        random -> {
          start(memoryLimit);
          int keys = Seeds.pick(random, List.of(3, 40));
          for (int step = 0; step < 500; step++) {
            Name name =
                new Name(
                    random.nextInt(keys), random.nextBoolean() ? null : window(random.nextInt(2)));
            TimeKind due = Seeds.pick(random, List.of(TimeKind.values()));
            switch (random.nextInt(30)) {
              case 0, 1 -> commit();
              case 2 -> crash();
              case 3, 4, 5 -> set(name, Map.of());
              case 6, 7, 8 -> cache.unchanged(get(name));
              case 9, 10, 11, 12 -> assertEarliest(due);
              case 13, 14, 15 -> removeFirst(due);
              default ->
                  set(
                      name,
                      timesOf(() -> random.nextInt(3) == 0 ? NEVER : random.nextLong(-20, 20)));
            }
            cache.shrinkIfNeeded();
          }
          List.copyOf(model.keySet()).forEach(name -> set(name, Map.of()));
          commit();
          assertThat(context.store().size()).isZero();
          assertThat(context.memory().bytes()).isZero();
        });
  }

  @Test
  void evictsOnlyWhenMemoryIsShort() {
    for (long limit : new long[] {20L * ROW_BYTES, 1_000L * ROW_BYTES}) {
      start(limit);
      for (int key = 0; key < 100; key++) {
        set(new Name(key, null), timesOf(() -> 1L));
        cache.shrinkIfNeeded();
        assertThat(context.memory().bytes()).isLessThan(2 * limit);
      }
      assertThat(context.store().isKnownEmpty()).isEqualTo(limit > 100L * ROW_BYTES);
    }
  }

  @Test
  void readsWhatARowWriterStored() {
    Seeds.forEach(
        10,
        random -> {
          start(100_000);
          RowWriter writer = new RowWriter(context.store(), IDS);
          for (int i = 0; i < 30; i++) {
            Name name = new Name(i, random.nextBoolean() ? null : window(i));
            byte[] key = KEYS.toBytes(i);
            TimesRow row =
                new TimesRow(new StateRow.Id(key, HASHER.hash(key, 0, key.length), name.window()));
            if (i > 0) {
              row.times = timesOf(() -> random.nextInt(3) == 0 ? NEVER : random.nextLong(-20, 20));
              model.put(name, row.times);
            }
            writer.write(row);
          }
          commit();
          crash();
          for (int i = 0; i < 20; i++) {
            removeFirst(Seeds.pick(random, List.of(TimeKind.values())));
          }
          List.copyOf(model.keySet()).forEach(name -> set(name, Map.of()));
          commit();
          assertThat(context.store().size()).isZero();
        });
  }

  private void start(long memoryLimit) {
    context = new FakeContext(memoryLimit);
    committed = Map.of();
    crash();
  }

  private void commit() throws Exception {
    cache.save();
    context.commit();
    committed = Map.copyOf(model);
  }

  private void crash() {
    context.restart();
    Overflow overflow = new Overflow(context.store(), context.epochs());
    cache = new RowCache<>(context.store(), overflow, context.memory(), IDS, TimesRow::new);
    model = new HashMap<>(committed);
  }

  private TimesRow get(Name name) {
    byte[] key = KEYS.toBytes(name.key());
    TimesRow row = cache.get(key, 0, key.length, HASHER.hash(key, 0, key.length), name.window());
    assertThat(row.times).isEqualTo(model.getOrDefault(name, Map.of()));
    return row;
  }

  private void set(Name name, Map<TimeKind, Long> times) {
    TimesRow row = get(name);
    row.times = times;
    cache.changed(row);
    model.compute(name, (unused, old) -> times.isEmpty() ? null : times);
  }

  private void assertEarliest(TimeKind due) {
    // A hold is listed only if it is before the row's event time, which holds the watermark too.
    long expected =
        model.values().stream()
            .filter(
                times -> due != TimeKind.HOLD || times.get(due) < times.get(TimeKind.EVENT_TIME))
            .mapToLong(times -> times.get(due))
            .min()
            .orElse(NEVER);
    assertThat(cache.earliest(due)).as("earliest %s", due).isEqualTo(expected);
  }

  private void removeFirst(TimeKind due) {
    assertEarliest(due);
    long earliest = cache.earliest(due);
    if (earliest != NEVER) {
      TimesRow first = cache.first(due);
      assertThat(first.timeOf(due)).isEqualTo(earliest);
      set(new Name(KEYS.fromBytes(first.key()), first.window()), Map.of());
    }
  }

  private static Map<TimeKind, Long> timesOf(Supplier<Long> next) {
    Map<TimeKind, Long> times = new EnumMap<>(TimeKind.class);
    for (TimeKind due : TimeKind.values()) {
      times.put(due, next.get());
    }
    return times;
  }

  private static BoundedWindow window(long start) {
    return new IntervalWindow(Instant.ofEpochMilli(start), Instant.ofEpochMilli(start + 1));
  }
}

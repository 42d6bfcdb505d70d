package dev.strobe.state;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Compares loaded stores with ordinary ones that got the same puts. */
class BulkLoaderTest {
  private static final BulkLoader.Sizes SIZES = new BulkLoader.Sizes(100_000, 20_000, 100_000);
  private static final HexFormat HEX = HexFormat.of();

  private final MemoryStorage storage = new MemoryStorage();
  @TempDir Path scratch;
  @TempDir Path loaderScratch;

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3})
  void aLoadedStoreHoldsWhatAnOrdinaryOneDoes(int tasks) {
    Random random = new Random(tasks);
    try (TestJob model = new TestJob(new MemoryStorage(), scratch)) {
      VersionedStore expected = model.open("large");
      try (TestJob job = new TestJob(storage, scratch);
          BulkLoader loader = new BulkLoader(job.checkpoint, loaderScratch, SIZES)) {
        for (int task = 0; task < tasks; task++) {
          loader.addStore("large", KeyGroupRange.of(task, tasks, TestJob.KEY_GROUPS));
        }
        List<BulkLoader.Writer> writers = List.of(loader.newWriter(), loader.newWriter());
        Set<String> keys = new HashSet<>();
        while (keys.size() < 8_000) {
          byte[] key = keyOf(random);
          if (keys.add(HEX.formatHex(key))) {
            byte[] value = new byte[random.nextInt(random.nextInt(800) == 0 ? 200_000 : 60)];
            random.nextBytes(value);
            int group = random.nextInt(TestJob.KEY_GROUPS);
            int store = KeyGroupRange.taskOf(group, tasks, TestJob.KEY_GROUPS);
            expected.put(group, key, value);
            do {
              writers.get(random.nextInt(2)).put(store, group, key, value);
            } while (random.nextInt(10) == 0);
          }
        }
        job.commit(loader.finish(2, all -> all.parallelStream().forEach(Runnable::run)));
        job.runBackground();
        assertThat(job.version(0).changelogs()).isEmpty();
        assertThat(job.version(0).snapshot()).hasSizeGreaterThan(2);
      }
      assertThat(loaderScratch).isEmptyDirectory();

      // The stores go on as any other: through changes, a snapshot of their own and a rescale.
      try (TestJob job = new TestJob(storage, scratch)) {
        for (int task = 0; task < tasks; task++) {
          KeyGroupRange range = KeyGroupRange.of(task, tasks, TestJob.KEY_GROUPS);
          VersionedStore store = job.open("large", range);
          assertThat(store.unsealedBytes()).isZero();
          assertThat(entriesOf(store, range)).isEqualTo(entriesOf(expected, range));
          for (ByteStore.Entry entry : store.scan(TestJob.FIRST, TestJob.PAST_LAST, 600)) {
            assertThat(store.get(entry.key())).isEqualTo(entry.value());
            for (ByteStore each : List.of(store, expected)) {
              if (entry.value().length % 2 == 0) {
                each.delete(entry.key());
              } else {
                each.put(entry.keyGroup(), entry.key(), new byte[500]);
              }
            }
          }
        }
        job.commitAndRunBackground();
        job.commitAndRunBackground();
      }
      try (TestJob job = new TestJob(storage, scratch)) {
        assertThat(entriesOf(job.open("large"), TestJob.ALL))
            .isEqualTo(entriesOf(expected, TestJob.ALL));
      }
    }
  }

  @Test
  void aSmallStoreIsOneChangelog() {
    try (TestJob job = new TestJob(storage, scratch);
        BulkLoader loader = new BulkLoader(job.checkpoint, loaderScratch, SIZES)) {
      loader.addStore("empty", TestJob.ALL);
      int small = loader.addStore("small", TestJob.ALL);
      loader.newWriter().put(small, 3, TestJob.bytes("key"), TestJob.bytes("value"));
      job.commit(loader.finish(1, all -> all.forEach(Runnable::run)));

      assertThat(loaderScratch).isEmptyDirectory();
      assertThat(job.version(0).isEmpty()).isTrue();
      assertThat(job.version(1).snapshot()).isEmpty();
    }
    assertThat(TestJob.restored(storage, scratch, "small"))
        .containsEntry("key", "value")
        .hasSize(1);
  }

  @Test
  void refusesTwoValuesForOneKey() {
    try (TestJob job = new TestJob(storage, scratch);
        BulkLoader loader = new BulkLoader(job.checkpoint, loaderScratch, SIZES)) {
      int store = loader.addStore("twice", TestJob.ALL);
      loader.newWriter().put(store, 0, TestJob.bytes("key"), TestJob.bytes("one"));
      loader.newWriter().put(store, 0, TestJob.bytes("key"), TestJob.bytes("two"));

      assertThatThrownBy(() -> loader.finish(1, all -> all.forEach(Runnable::run)))
          .hasMessageContainingAll("twice", "two different values");
    }
  }

  /** Few different bytes, so that keys share long prefixes and are prefixes of each other. */
  private static byte[] keyOf(Random random) {
    byte[] key = new byte[random.nextInt(random.nextInt(50) == 0 ? 2_000 : 24)];
    for (int i = 0; i < key.length; i++) {
      key[i] = (byte) (random.nextInt(4) > 0 ? 0 : random.nextBoolean() ? 1 : 0xFE);
    }
    return key;
  }

  private static List<String> entriesOf(ByteStore store, KeyGroupRange range) {
    List<String> entries = new ArrayList<>();
    byte[] from = TestJob.FIRST;
    while (true) {
      List<ByteStore.Entry> page = store.scan(from, TestJob.PAST_LAST, Integer.MAX_VALUE);
      if (page.isEmpty()) {
        return entries;
      }
      for (ByteStore.Entry entry : page) {
        if (range.contains(entry.keyGroup())) {
          entries.add(
              entry.keyGroup()
                  + " "
                  + HEX.formatHex(entry.key())
                  + " "
                  + HEX.formatHex(entry.value()));
        }
        from = Arrays.copyOf(entry.key(), entry.key().length + 1);
      }
    }
  }
}

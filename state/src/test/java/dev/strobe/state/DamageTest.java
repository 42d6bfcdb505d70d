package dev.strobe.state;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.junit.jupiter.api.Assertions.assertTimeoutPreemptively;

import com.sun.management.ThreadMXBean;
import dev.strobe.state.format.FileKind;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class DamageTest {
  @TempDir Path scratch;
  private final MemoryStorage sound = new MemoryStorage();
  private final Set<String> needed = new HashSet<>();
  private Map<String, String> expected;

  @BeforeEach
  void writeEveryKindOfFile() {
    try (TestJob job = new TestJob(sound, scratch)) {
      VersionedStore store = job.open("words");
      TestJob.fill(store, "key", 500);
      job.commitAndRunBackground();
      TestJob.put(store, "second", "1");
      store.delete(TestJob.bytes("key100007"));
      store.deleteRange(TestJob.bytes("key1001"), TestJob.bytes("key1002"));
      job.commit();
      TestJob.put(store, "third", "1");
      job.commitAndRunBackground();
      job.checkpoint.saveFailure(TestJob.bytes("a failed call"));
      expected = TestJob.contents(store);
      job.version(0).files().forEach(file -> needed.add(file.path()));
      needed.addAll(List.of(sound.newest(".commit"), sound.newest(".claim")));
    }
  }

  @ParameterizedTest
  // Of the lease's files, only the names are ever read.
  @EnumSource(
      value = FileKind.class,
      mode = EnumSource.Mode.EXCLUDE,
      names = {"PIN", "LEASE", "STANDBY", "RELEASE", "STOP"})
  void aChangedFileIsNamedIfItIsNeededAndHarmlessIfNot(FileKind kind) {
    Random random = new Random(kind.name().hashCode());
    List<String> paths = sound.paths(kind.name().toLowerCase(Locale.ROOT));
    for (int round = 0; round < 80; round++) {
      String path = paths.get(random.nextInt(paths.size()));
      MemoryStorage damaged = sound.copy();
      damaged.files.put(path, mutate(path, random));
      if (needed.contains(path)) {
        withinLimits(() -> assertNamed(damaged, path));
      } else if (round % 4 == 0) {
        withinLimits(
            () -> assertThat(TestJob.restored(damaged, scratch, "words")).isEqualTo(expected));
      }
    }
    assertThat(scratch).isEmptyDirectory();
  }

  @Test
  void aMissingFileIsNamed() {
    needed.remove(sound.newest(".claim"));
    for (String path : needed) {
      MemoryStorage damaged = sound.copy();
      damaged.files.remove(path);
      assertNamed(damaged, path + " is missing");
    }
  }

  @Test
  void losingEveryCommitRecordIsNotTakenForAFreshStart() {
    String newest = sound.newest(".commit");
    sound.paths(".commit").forEach(sound.files::remove);

    assertNamed(sound, newest + " is missing. No retained commit does without it.");
  }

  @ParameterizedTest
  @ValueSource(strings = {".commit", ".changelog"})
  void theAdviceLeadsToTheCommitBeforeAndTakesEffectOnce(String kind) {
    sound.files.put(sound.newest(kind), new byte[0]);
    String message = catchThrowable(() -> TestJob.restored(sound, scratch, "words")).getMessage();
    assertThat(message).contains("read again", "repeats");
    String choice = message.replaceAll("(?s).*?--restoreCommit=(\\S+).*", "$1");

    expected.remove("third");
    try (TestJob job = new TestJob(sound, scratch, choice)) {
      VersionedStore store = job.open("words");
      assertThat(TestJob.contents(store)).isEqualTo(expected);
      TestJob.put(store, "fourth", "1");
      job.commit();
    }

    expected.put("fourth", "1");
    for (int start = 0; start < 5; start++) {
      try (TestJob job = new TestJob(sound, scratch, choice)) {
        assertThat(TestJob.contents(job.open("words"))).isEqualTo(expected);
        job.commitAndRunBackground();
      }
      MemoryStorage damagedAgain = sound.copy();
      damagedAgain.files.put(sound.newest(".commit"), new byte[0]);
      assertThatThrownBy(() -> new TestJob(damagedAgain, scratch, choice))
          .hasMessageContaining(sound.newest(".commit") + " is damaged");
    }
  }

  @Test
  void aChoiceThatIsNoCommitIsRefusedWithThoseThatAre() {
    String newest = sound.newest(".commit").replaceAll(".*/|\\..*", "");

    assertThatThrownBy(() -> new TestJob(sound, scratch, "000009-000000000009"))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining("--restoreCommit=" + newest);
    assertThatThrownBy(() -> new TestJob(sound, scratch, "../last"))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining("is not valid");
    assertThat(sound.paths(".claim")).hasSize(1);
  }

  @Test
  void aNewerFormatIsRefused() {
    for (String path : needed) {
      MemoryStorage newer = sound.copy();
      byte[] file = sound.files.get(path).clone();
      file[5] = 3;
      newer.files.put(path, file);
      assertNamed(newer, path + " has format version 3");
    }
  }

  @Test
  void aNewerStrobesJobIsNotTakenOver() {
    sound.files.get(sound.newest(".claim"))[5] = 3;
    assertThatThrownBy(() -> CheckpointFactory.open(sound))
        .hasMessageContaining("needs a newer Strobe");
    assertThat(sound.paths(".claim")).hasSize(1);
  }

  /** A damaged length must not make the reader allocate or loop without bound. */
  private static void withinLimits(Runnable restore) {
    assertTimeoutPreemptively(
        Duration.ofSeconds(20),
        () -> {
          var threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
          restore.run();
          assertThat(threads.getCurrentThreadAllocatedBytes()).isLessThan(32L << 20);
        });
  }

  private void assertNamed(MemoryStorage damaged, String text) {
    assertThatThrownBy(() -> TestJob.restored(damaged, scratch, "words"))
        .isInstanceOf(CheckpointException.class)
        .hasMessageContaining(text);
  }

  private byte[] mutate(String path, Random random) {
    byte[] file = sound.files.get(path).clone();
    int position = random.nextInt(random.nextBoolean() ? file.length : Math.min(file.length, 24));
    switch (random.nextInt(4)) {
      case 0 -> file[position] ^= (byte) (1 << random.nextInt(8));
      case 1 -> file = Arrays.copyOf(file, position);
      case 2 -> Arrays.fill(file, position, file.length, (byte) (file[position] ^ 0x80));
      default -> {
        List<String> others = new ArrayList<>(needed);
        others.remove(path);
        Collections.sort(others);
        file = sound.files.get(others.get(random.nextInt(others.size())));
      }
    }
    return file;
  }
}
